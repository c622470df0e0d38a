#include "sim/definitions/joint.h"

#define PHYSICS(member) offsetof(JointDefinition, physics.member)
#define STRENGTH_RANGE BETWEEN(0, 1e15)
#define BODY_NAME_SCHEMA "{\"type\":[\"string\",\"null\"]}"
#define AXES_LIMITS_SCHEMA                                                                                   \
    "{\"type\":\"array\",\"minItems\":3,\"maxItems\":3,\"items\":{\"type\":[\"array\",\"null\"]}}"

// clang-format off
#define LIMITS_FIELD(text) \
    {"limits", FIELD_CUSTOM, PHYSICS(limits), .read = read_limits, .json_schema = JSON_SCHEMA_NUMBERS(2), .help = text}
#define DAMPING_FIELD \
    {"damping", FIELD_FLOAT, PHYSICS(damping), .range = STRENGTH_RANGE, .help = "Effort against each unit of speed"}
#define FRICTION_FIELD \
    {"friction", FIELD_FLOAT, PHYSICS(friction), .range = STRENGTH_RANGE, .help = "The effort that it resists moving with"}
#define MOTOR_FIELD \
    {"motor", FIELD_OBJECT, offsetof(JointDefinition, motor), .schema = &motor_schema, .help = "Its motor at the start"}
#define MOVING_FIELDS \
    LIMITS_FIELD("The least and the most position"), \
    {"stiffness", FIELD_FLOAT, PHYSICS(stiffness), .range = STRENGTH_RANGE, .help = "A spring toward position 0, in N/m or N m/rad"}, \
    DAMPING_FIELD, MOTOR_FIELD
#define SPAN_FIELDS \
    VEC3_FIELD("anchor_b", offsetof(JointDefinition, anchor_b), false, "The end on b, in the world; by default b's position"), \
    {"length", FIELD_FLOAT, PHYSICS(length), .range = BETWEEN(0, SCENE_MAX_MAGNITUDE), .help = "At rest; by default as it is at creation"}
// clang-format on

static bool read_limit_pair(JsonReader *reader, json_t *object, const char *key, const json_t *pair,
                            JointLimits *limits) {
    const json_t *low = json_array_get(pair, 0);
    const json_t *high = json_array_get(pair, 1);
    if (json_array_size(pair) != 2 || !json_is_number(low) || !json_is_number(high)) {
        return json_fail(reader, object, key, "expected limits as two numbers, [low, high]");
    }
    limits->low = (float)CLAMP(json_number_value(low), -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE);
    limits->high = (float)CLAMP(json_number_value(high), -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE);
    return limits->low <= limits->high ||
           json_fail(reader, object, key, "the low limit is above the high one");
}

static bool read_limits(JsonReader *reader, const Field *field, json_t *object, void *target) {
    return read_limit_pair(reader, object, field->key, json_object_get(object, field->key), target);
}

static const JointLimits no_limits = {1, -1};

static bool read_axes_limits(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const json_t *axes = json_object_get(object, field->key);
    if (json_array_size(axes) != 3) {
        return json_fail(reader, object, field->key,
                         "expected three items, each [low, high] or null for a free axis");
    }
    JointLimits *limits = target;
    for (size_t axis = 0; axis < 3; axis++) {
        const json_t *pair = json_array_get(axes, axis);
        limits[axis] = no_limits;
        if (!json_is_null(pair) && !read_limit_pair(reader, object, field->key, pair, &limits[axis])) {
            return false;
        }
    }
    return true;
}

static bool read_body_name(JsonReader *reader, const Field *field, json_t *object, void *target) {
    return json_is_null(json_object_get(object, field->key)) ||
           scene_read_name(reader, field, object, target);
}

static const Field frame_fields[] = {POSE_FIELDS(0), {0}};
static const Schema frame_schema = {"joint_frame", frame_fields, sizeof(Pose),
                                    .defaults = &(Pose){.rotation.w = 1}};

static const Field joint_fields[] = {
    NAME_FIELD("name", offsetof(JointDefinition, name), false, "Unique among joints; by default joint_ID"),
    {"a", FIELD_CUSTOM, offsetof(JointDefinition, a), .read = read_body_name, .json_schema = BODY_NAME_SCHEMA,
     .help = "A body, or null for the world"},
    {"b", FIELD_CUSTOM, offsetof(JointDefinition, b), .read = read_body_name, .json_schema = BODY_NAME_SCHEMA,
     .help = "The other; the joint's position is b's relative to a"},
    VEC3_FIELD("anchor", offsetof(JointDefinition, anchor), false,
               "In the world at creation; by default b's position, or a's for a spring or a distance joint"),
    DIRECTION_FIELD("axis", offsetof(JointDefinition, axis),
                    "In the world at creation; by default Z, or X for a 6dof"),
    {"frame_a", FIELD_OBJECT, PHYSICS(frame_a), .schema = &frame_schema,
     .help = "In place of anchor and axis: the joint's frame in a's, with X as its axis"},
    {"frame_b", FIELD_OBJECT, PHYSICS(frame_b), .schema = &frame_schema, .help = "Likewise in b's"},
    {"break_force", FIELD_FLOAT, PHYSICS(break_force), .range = POSITIVE,
     .help = "It breaks under more newtons than this"},
    {"break_torque", FIELD_FLOAT, PHYSICS(break_torque), .range = POSITIVE,
     .help = "Likewise, in newton metres"},
    {"collide", FIELD_BOOL, PHYSICS(collide_connected),
     .help = "Whether a and b collide; by default only for a spring or a distance joint"},
    {0},
};

static const Field ball_fields[] = {LIMITS_FIELD("[0, half angle] of the cone that b's axis stays in"), {0}};
static const Field axis_fields[] = {MOVING_FIELDS, FRICTION_FIELD, {0}};
static const Field spring_fields[] = {MOVING_FIELDS, SPAN_FIELDS, {0}};

static const Field distance_fields[] = {
    MOVING_FIELDS,
    SPAN_FIELDS,
    {"rope", FIELD_BOOL, offsetof(JointDefinition, rope), .help = "It may go slack"},
    {0},
};

static const Field six_axis_fields[] = {
    {"limits", FIELD_CUSTOM, PHYSICS(axis_limits[0]), .read = read_limits,
     .json_schema = JSON_SCHEMA_NUMBERS(2), .help = "In place of linear_limits: along `axis` alone"},
    {"linear_limits", FIELD_CUSTOM, PHYSICS(axis_limits[0]), .read = read_axes_limits,
     .json_schema = AXES_LIMITS_SCHEMA,
     .help = "Along the joint's X, Y and Z: each [low, high], or null for free (locked)"},
    {"angular_limits", FIELD_CUSTOM, PHYSICS(axis_limits[3]), .read = read_axes_limits,
     .json_schema = AXES_LIMITS_SCHEMA, .help = "Likewise, about them"},
    {"linear_stiffness", FIELD_FLOATS, PHYSICS(axis_stiffness[0]), .count = 3, .range = STRENGTH_RANGE,
     .help = "N/m"},
    {"angular_stiffness", FIELD_FLOATS, PHYSICS(axis_stiffness[3]), .count = 3, .range = STRENGTH_RANGE,
     .help = "N m/rad"},
    {"linear_damping", FIELD_FLOATS, PHYSICS(axis_damping[0]), .count = 3, .range = STRENGTH_RANGE,
     .help = "N s/m"},
    {"angular_damping", FIELD_FLOATS, PHYSICS(axis_damping[3]), .count = 3, .range = STRENGTH_RANGE,
     .help = "N m s/rad"},
    MOTOR_FIELD,
    {0},
};

static const Schema *const joint_variants[] = {
    [JOINT_FIXED] = &(Schema){.tag = "fixed"},
    [JOINT_BALL] = &(Schema){.tag = "ball", .fields = ball_fields},
    [JOINT_HINGE] = &(Schema){.tag = "hinge", .fields = axis_fields},
    [JOINT_SLIDER] = &(Schema){.tag = "slider", .fields = axis_fields},
    [JOINT_SPRING] = &(Schema){.tag = "spring",
                               .fields = spring_fields,
                               .help = "Between two points, or along `axis` if that is given"},
    [JOINT_DISTANCE] = &(Schema){.tag = "distance", .fields = distance_fields, .help = "A rod or a rope"},
    [JOINT_6DOF] = &(Schema){.tag = "6dof", .fields = six_axis_fields},
    NULL,
};

static bool is_span(JointType type) {
    return type == JOINT_SPRING || type == JOINT_DISTANCE;
}

static bool check_joint_keys(JsonReader *reader, json_t *object, const JointDefinition *joint) {
    if (text_equal(joint->a, joint->b)) {
        return json_fail(reader, object, NULL,
                         "\"a\" and \"b\" must be two different bodies, or a body and null");
    }
    bool has_frame = json_has(object, "frame_a") || json_has(object, "frame_b");
    if (has_frame &&
        (json_has(object, "anchor") || json_has(object, "anchor_b") || json_has(object, "axis"))) {
        return json_fail(reader, object, NULL,
                         "give \"anchor\" and \"axis\", or \"frame_a\" and \"frame_b\", not both");
    }
    if (joint->kind == JOINT_SPRING && !json_has(object, "stiffness")) {
        return json_fail(reader, object, NULL, "\"stiffness\" is missing; a spring needs it, in N/m");
    }
    if (joint->kind == JOINT_SPRING && json_has(object, "axis") &&
        (json_has(object, "length") || json_has(object, "anchor_b"))) {
        return json_fail(
            reader, object, "axis",
            "a spring along an axis rests where it is created, and takes no \"length\" or \"anchor_b\"");
    }
    if (json_has(object, "limits") && json_has(object, "linear_limits")) {
        return json_fail(reader, object, "limits", "give \"limits\" or \"linear_limits\", not both");
    }
    JointLimits range = joint->physics.limits;
    if (joint->kind == JOINT_BALL && json_has(object, "limits") && (range.low > 0 || range.high < 0)) {
        return json_fail(reader, object, "limits", "a ball's limits are a cone, [0, half angle]");
    }
    return !(joint->rope && json_has(object, "limits")) ||
           json_fail(reader, object, "rope", "give \"rope\" or \"limits\", not both");
}

static bool finish_joint(JsonReader *reader, json_t *object, void *target) {
    JointDefinition *joint = target;
    PhysicsJoint *physics = &joint->physics;
    physics->type = (JointType)joint->kind;
    joint->type_name = joint_variants[joint->kind]->tag;
    joint->source = json_keep(reader->arena, object);
    if (!json_has(object, "collide")) {
        physics->collide_connected = is_span(physics->type);
    }
    if (!json_has(object, "axis") && physics->type == JOINT_6DOF) {
        joint->axis = vec3_make(1, 0, 0);
    }
    if (!json_has(object, "limits") && physics->type == JOINT_DISTANCE) {
        physics->limits = (JointLimits){joint->rope ? -physics->length : 0, 0};
    }
    return check_joint_keys(reader, object, joint);
}

static const JointDefinition joint_defaults = {
    .physics = {.frame_a.rotation.w = 1,
                .frame_b.rotation.w = 1,
                .limits = {1, -1},
                .break_force = INFINITY,
                .break_torque = INFINITY},
    .motor.max_force = INFINITY,
    .axis.z = 1,
    .origin.rotation.w = 1,
};

const Schema joint_schema = {
    "joint",
    joint_fields,
    sizeof(JointDefinition),
    .defaults = &joint_defaults,
    .finish = finish_joint,
    .variants = joint_variants,
    .tag_key = "type",
    .tag_offset = offsetof(JointDefinition, kind),
};

// Two points that are in range can be further apart than a joint can say, and its source must read back.
static float within_range(float length) {
    return (float)CLAMP(length, -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE);
}

static json_t *frame_json(Pose frame) {
    Vec3 at = frame.position;
    frame.position = vec3_make(within_range(at.x), within_range(at.y), within_range(at.z));
    return json_pack("{soso}", "position", json_of_floats(&frame.position.x, 3), "rotation",
                     json_of_floats(&frame.rotation.x, 4));
}

json_t *joint_source_with_frames(const JointDefinition *joint, Pose a, Pose b) {
    json_t *source = json_copy(joint->source);
    bool spans = is_span(joint->physics.type);
    if (joint->physics.type == JOINT_SPRING && json_has(source, "axis")) {
        json_object_set_new(source, "type", json_string("slider"));
        json_object_set_new(source, "collide", json_boolean(joint->physics.collide_connected));
        spans = false;
    }
    Pose frame_a = joint->physics.frame_a;
    Pose frame_b = joint->physics.frame_b;
    if (!json_has(source, "frame_a") && !json_has(source, "frame_b")) {
        Vec3 usual_anchor = spans || !joint->b ? a.position : b.position;
        Pose on_a = {json_has(source, "anchor") ? joint->anchor : usual_anchor,
                     quat_between(vec3_make(1, 0, 0), joint->axis)};
        Pose on_b = on_a;
        if (spans && json_has(source, "anchor_b")) {
            on_b.position = joint->anchor_b;
        } else if (spans && joint->b) {
            on_b.position = b.position;
        } else if (spans) {
            // With the world as b, the anchor is the world's end.
            on_b.position = json_has(source, "anchor") ? joint->anchor : b.position;
            on_a.position = a.position;
        }
        frame_a = pose_compose(pose_invert(a), on_a);
        frame_b = pose_compose(pose_invert(b), on_b);
    }
    if (spans && !json_has(source, "length")) {
        float length =
            vec3_length(vec3_sub(pose_apply(a, frame_a.position), pose_apply(b, frame_b.position)));
        json_object_set_new(source, "length", json_of_float(within_range(length)));
    }
    json_object_del(source, "anchor");
    json_object_del(source, "anchor_b");
    json_object_del(source, "axis");
    json_object_set_new(source, "frame_a", frame_json(frame_a));
    json_object_set_new(source, "frame_b", frame_json(frame_b));
    return source;
}

static const Field mimic_fields[] = {
    NAME_FIELD("joint", offsetof(Mimic, joint), true, "The joint of the same robot that it follows"),
    {"multiplier", FIELD_FLOAT, offsetof(Mimic, multiplier), .range = SCENE_RANGE,
     .help = "Of that joint's position (1)"},
    {"offset", FIELD_FLOAT, offsetof(Mimic, offset), .range = SCENE_RANGE, .help = "Added to it (0)"},
    {0},
};

static const Schema mimic_schema = {"mimic", mimic_fields, sizeof(Mimic),
                                    .defaults = &(Mimic){.multiplier = 1}};

static const char *const link_joint_names[] = {"fixed", "revolute", "continuous", "prismatic", NULL};
static const JointType link_joint_types[] = {JOINT_FIXED, JOINT_HINGE, JOINT_HINGE, JOINT_SLIDER};

static const Field link_joint_fields[] = {
    NAME_FIELD("name", offsetof(JointDefinition, name), true, "Unique in its robot"),
    {"type", FIELD_ENUM, offsetof(JointDefinition, kind), .required = true, .choices = link_joint_names,
     .help = "As in URDF"},
    POSE_FIELDS(offsetof(JointDefinition, origin)),
    DIRECTION_FIELD("axis", offsetof(JointDefinition, axis), "In the link's frame; by default X"),
    LIMITS_FIELD("The least and the most position"),
    DAMPING_FIELD,
    FRICTION_FIELD,
    {"max_effort", FIELD_FLOAT, offsetof(JointDefinition, max_effort), .range = AT_LEAST(0),
     .help = "Of its motor; 0 for no limit"},
    {"max_velocity", FIELD_FLOAT, offsetof(JointDefinition, max_velocity), .range = AT_LEAST(0),
     .help = "Of its motor; 0 for no limit"},
    {"mimic", FIELD_OBJECT, offsetof(JointDefinition, mimic), .schema = &mimic_schema,
     .help = "Makes it follow another joint"},
    MOTOR_FIELD,
    {0},
};

static bool finish_link_joint(JsonReader *reader, json_t *object, void *target) {
    JointDefinition *joint = target;
    joint->physics.type = link_joint_types[joint->kind];
    joint->type_name = link_joint_names[joint->kind];
    joint->source = json_keep(reader->arena, object);
    if (!json_has(object, "axis")) {
        joint->axis = vec3_make(1, 0, 0);
    }
    if (text_equal(joint->type_name, "continuous")) {
        joint->physics.limits = no_limits;
    }
    joint->physics.frame_b = (Pose){.rotation = quat_between(vec3_make(1, 0, 0), joint->axis)};
    joint->physics.frame_a = pose_compose(joint->origin, joint->physics.frame_b);
    return true;
}

const Schema link_joint_schema = {"link_joint", link_joint_fields, sizeof(JointDefinition),
                                  .defaults = &joint_defaults, .finish = finish_link_joint};
