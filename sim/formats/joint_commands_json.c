// add_joint, remove_joint, set_joint, motor and steer in JSON.
#include "sim/formats/command_json.h"
#include "sim/formats/joint_json.h"
#include "sim/formats/physics_fields.h"

static const Field add_joint_fields[] = {
    {"joint", FIELD_OBJECT, offsetof(AddJointCommand, joint), .required = true, .schema = &joint_schema,
     .help = "A joint, as in a scene"},
    {0},
};

static void write_add_joint(const Command *command, const Prepared *prepared, json_t *object) {
    JointDefinition joint = ((const AddJointCommand *)command)->joint;
    joint.a = prepared->joint->definition.a;
    joint.b = prepared->joint->definition.b;
    json_object_set_new(object, "joint", joint_to_json(&joint, false));
}

const CommandFormat add_joint_format = {
    {.tag = "add_joint",
     .fields = add_joint_fields,
     .size = sizeof(AddJointCommand),
     .help = "Join two bodies where they are now"},
    &add_joint_type,
    write_add_joint,
    .is_light = true,
};

#define JOINT_NAME_FIELD(Type) NAME_FIELD("joint", offsetof(Type, joint.name), true, "A joint's name")

static const Field remove_joint_fields[] = {JOINT_NAME_FIELD(RemoveJointCommand), {0}};
static const Field motor_fields[] = {JOINT_NAME_FIELD(MotorCommand), {0}};

static void write_remove_joint(const Command *command, const Prepared *prepared, json_t *object) {
    (void)command;
    json_object_set_new(object, "joint", json_string(prepared->joint->name));
}

const CommandFormat remove_joint_format = {
    {.tag = "remove_joint",
     .fields = remove_joint_fields,
     .size = sizeof(RemoveJointCommand),
     .help = "Remove a joint"},
    &remove_joint_type,
    write_remove_joint,
    .is_light = true,
};

static bool finish_motor(JsonReader *reader, json_t *object, void *target) {
    return json_read_part(reader, &motor_schema, object, &((MotorCommand *)target)->motor);
}

static void write_motor(const Command *command, const Prepared *prepared, json_t *object) {
    json_object_set_new(object, "joint", json_string(prepared->joint->name));
    json_object_update_new(object, motor_to_json(((const MotorCommand *)command)->motor));
}

const CommandFormat motor_format = {
    {.tag = "motor",
     .fields = motor_fields,
     .size = sizeof(MotorCommand),
     .finish = finish_motor,
     .also = (const Schema *const[]){&motor_schema, NULL},
     .help = "Drive a joint, until the next such command"},
    &motor_type,
    write_motor,
    .is_light = true,
};

static const Field steer_fields[] = {
    JOINT_NAME_FIELD(SteerCommand),
    {"angle", FIELD_FLOAT, offsetof(SteerCommand, angle), .required = true, .range = ANGLE_RANGE,
     .help = "Radians about its `up`; positive is to the left"},
    {0},
};

static void write_steer(const Command *command, const Prepared *prepared, json_t *object) {
    json_object_set_new(object, "joint", json_string(prepared->joint->name));
    json_object_set_new(object, "angle", json_of_float(((const SteerCommand *)command)->angle));
}

const CommandFormat steer_format = {
    {.tag = "steer",
     .fields = steer_fields,
     .size = sizeof(SteerCommand),
     .help = "Turn a wheel, and hold it there"},
    &steer_type,
    write_steer,
    .is_light = true,
};

static bool read_breaking_load(JsonReader *reader, const Field *field, json_t *object, void *target) {
    *(float *)target = INFINITY;
    return json_is_null(json_object_get(object, field->key)) ||
           json_read_field(reader, &(Field){field->key, FIELD_FLOAT, .range = POSITIVE}, object, target);
}

#define CHANGE(member) offsetof(SetJointCommand, change.member)

// clang-format off
#define BREAKING_FIELD(member, text) \
    {#member, FIELD_CUSTOM, CHANGE(member), text, .read = read_breaking_load, .json_schema = "{\"type\":[\"number\",\"null\"]}"}
#define AXES_LIMITS_FIELD(key, first) \
    {key, FIELD_CUSTOM, CHANGE(axis_limits[first]), "A 6dof joint's", .read = axes_limits_read_field, .json_schema = AXES_LIMITS_SCHEMA}
#define AXES_AMOUNTS_FIELD(key, member) \
    {key, FIELD_FLOATS, CHANGE(member), "A 6dof joint's", .count = 3, .range = BETWEEN(0, LARGEST_STRENGTH)}
// clang-format on

// The fields from here on are in the order of TuningKey.
enum {
    FIRST_TUNING_FIELD = 3,
    TUNING_FIELD_COUNT = 16
};

static const Field set_joint_fields[] = {
    JOINT_NAME_FIELD(SetJointCommand),
    {"position", FIELD_FLOAT, offsetof(SetJointCommand, position), .range = SCENE_RANGE,
     .help = "Radians or metres"},
    {"velocity", FIELD_FLOAT, offsetof(SetJointCommand, velocity), .range = SCENE_RANGE,
     .help = "Likewise, a second"},
    TUNING_FIELDS(offsetof(SetJointCommand, tuning)),
    AMOUNT_FIELD("armature", offsetof(SetJointCommand, tuning.armature), "Inertia that a robot's joint adds"),
    BREAKING_FIELD(break_force, "It breaks under more newtons than this; null for never"),
    BREAKING_FIELD(break_torque, "Likewise, in newton metres"),
    RANGE_FIELD("twist_limits", CHANGE(twist_limits), "A ball's; null for none"),
    {"length", FIELD_FLOAT, CHANGE(length), "Of a spring, a rod or a rope",
     .range = BETWEEN(0, SCENE_MAX_MAGNITUDE)},
    RATIO_FIELD(CHANGE(ratio)),
    AXES_LIMITS_FIELD("linear_limits", 0),
    AXES_LIMITS_FIELD("angular_limits", 3),
    AXES_AMOUNTS_FIELD("linear_stiffness", axis_stiffness[0]),
    AXES_AMOUNTS_FIELD("angular_stiffness", axis_stiffness[3]),
    AXES_AMOUNTS_FIELD("linear_damping", axis_damping[0]),
    AXES_AMOUNTS_FIELD("angular_damping", axis_damping[3]),
    {0},
};

static bool finish_set_joint(JsonReader *reader, json_t *object, void *target) {
    SetJointCommand *set = target;
    set->has_position = json_has(object, "position");
    set->has_velocity = json_has(object, "velocity");
    set->tuned = json_given_keys(object, set_joint_fields + FIRST_TUNING_FIELD, TUNING_FIELD_COUNT);
    return set->has_position || set->has_velocity || set->tuned ||
           json_fail(reader, object, NULL, "give \"position\", \"velocity\" or something else to change");
}

static json_t *tuning_to_json(const Field *field, const SetJointCommand *set) {
    const void *value = (const char *)set + field->offset;
    if (field->read == read_breaking_load) {
        return isfinite(*(const float *)value) ? json_of_float(*(const float *)value) : json_null();
    }
    return field->read == axes_limits_read_field ? axes_limits_to_json(value)
                                                 : field_to_json(field, set, NULL);
}

json_t *joint_tuning_to_json(const JointDefinition *joint) {
    const PhysicsJoint *physics = &joint->physics;
    SetJointCommand set = {
        .tuning = {physics->limits, physics->stiffness, physics->damping, physics->friction, joint->armature},
        .change = *physics};
    json_t *keys = json_object();
    for (const Field *field = set_joint_fields + FIRST_TUNING_FIELD; field->key; field++) {
        json_object_set_new(keys, field->key, tuning_to_json(field, &set));
    }
    return keys;
}

static void write_set_joint(const Command *command, const Prepared *prepared, json_t *object) {
    const SetJointCommand *set = (const SetJointCommand *)command;
    json_object_set_new(object, "joint", json_string(prepared->joint->name));
    if (set->has_position) {
        json_object_set_new(object, "position", json_of_float(set->position));
    }
    if (set->has_velocity) {
        json_object_set_new(object, "velocity", json_of_float(set->velocity));
    }
    for (size_t i = 0; i < TUNING_FIELD_COUNT; i++) {
        const Field *field = &set_joint_fields[FIRST_TUNING_FIELD + i];
        if (set->tuned >> i & 1) {
            json_object_set_new(object, field->key, tuning_to_json(field, set));
        }
    }
}

const CommandFormat set_joint_format = {
    {.tag = "set_joint",
     .fields = set_joint_fields,
     .size = sizeof(SetJointCommand),
     .finish = finish_set_joint,
     .help = "Put a robot's joint somewhere at once, or change a joint's limits, springs, friction or "
             "breaking load"},
    &set_joint_type,
    write_set_joint,
    .is_light = true,
};
