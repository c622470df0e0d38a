#include "sim/formats/joint_json.h"
#include "sim/formats/json_fields.h"
#include "sim/formats/physics_fields.h"

json_t *axes_limits_to_json(const JointLimits *axes) {
    return json_pack("[ooo]", limits_to_json(axes[0]), limits_to_json(axes[1]), limits_to_json(axes[2]));
}

static json_t *frame_to_json(Pose frame) {
    json_t *object = json_object();
    json_set_pose(object, frame);
    return object;
}

// Takes `value`.
static void set_or_omit(json_t *object, const char *key, bool is_set, json_t *value) {
    if (is_set) {
        json_object_set(object, key, value);
    } else {
        json_object_del(object, key);
    }
    json_decref(value);
}

static void set_placing(json_t *object, const JointDefinition *joint) {
    const PhysicsJoint *physics = &joint->physics;
    bool has_axis = !joint->has_frames && physics->type != JOINT_GEAR &&
                    (physics->type != JOINT_SPRING || joint->along_axis);
    set_or_omit(object, "anchor", joint->has_anchor, json_of_floats(&joint->anchor.x, 3));
    set_or_omit(object, "anchor_b", joint->has_anchor_b, json_of_floats(&joint->anchor_b.x, 3));
    set_or_omit(object, "axis", has_axis, json_of_floats(&joint->axis.x, 3));
    set_or_omit(object, "up", has_axis && physics->type == JOINT_WHEEL, json_of_floats(&joint->up.x, 3));
    set_or_omit(object, "length", joint->has_length, json_of_float(physics->length));
    set_or_omit(object, "frame_a", joint->has_frames, frame_to_json(physics->frame_a));
    set_or_omit(object, "frame_b", joint->has_frames, frame_to_json(physics->frame_b));
}

static json_t *plain_joint_to_json(const JointDefinition *joint) {
    json_t *object = json_pack("{ss*}", "name", joint->name);
    const PhysicsJoint *physics = &joint->physics;
    const Schema *variant = joint_schema.variants[physics->type];
    json_object_set_new(object, "type", json_string(variant->tag));
    json_object_update_new(object,
                           physics->type == JOINT_GEAR
                               ? json_pack("{ssss}", "joint_a", joint->geared[0], "joint_b", joint->geared[1])
                               : json_pack("{ss?ss?}", "a", joint->a.name, "b", joint->b.name));
    set_or_omit(object, "twist_limits", physics->twist_limits.low <= physics->twist_limits.high,
                limits_to_json(physics->twist_limits));
    json_set_plain_fields(object, joint_schema.fields, joint, variant->defaults);
    json_set_plain_fields(object, variant->fields, joint, variant->defaults);
    if (physics->type == JOINT_SPRING) {
        json_object_set_new(object, "stiffness", json_of_float(physics->stiffness));
    }
    if (joint_kinds[physics->type].options & JOINT_TAKES_SIX_AXES) {
        json_object_set_new(object, "linear_limits", axes_limits_to_json(&physics->axis_limits[0]));
        json_object_set_new(object, "angular_limits", axes_limits_to_json(&physics->axis_limits[3]));
    }
    json_t *softness = struct_to_json(&softness_schema, &physics->softness, NULL);
    set_or_omit(object, "softness", json_object_size(softness) > 0, softness);
    set_placing(object, joint);
    return object;
}

json_t *joint_to_json(const JointDefinition *joint, bool is_link) {
    json_t *object = is_link ? link_joint_to_json(joint) : plain_joint_to_json(joint);
    JointLimits limits = joint->physics.limits;
    if (limits.low <= limits.high) {
        json_object_set_new(object, "limits", limits_to_json(limits));
    }
    if (joint->motor.mode != MOTOR_OFF) {
        json_object_set_new(object, "motor", motor_to_json(joint->motor));
    }
    return object;
}
