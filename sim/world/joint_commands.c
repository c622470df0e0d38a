// add_joint, remove_joint, set_joint and motor.
#include "sim/physics/robot.h"
#include "sim/world/command.h"

typedef struct AddJoint {
    Command command;
    JointDefinition joint;
} AddJoint;

static bool check_add_joint(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    prepared->joint = plan_add_joint(plan, &((const AddJoint *)command)->joint, error);
    return prepared->joint != NULL;
}

static void apply_add_joint(World *world, const Command *command, const Prepared *prepared) {
    world_add_joint(world, prepared->joint, &((const AddJoint *)command)->joint);
}

static const Field add_joint_fields[] = {
    {"joint", FIELD_OBJECT, offsetof(AddJoint, joint), .required = true, .schema = &joint_schema,
     .help = "A joint, as in a scene"},
    {0},
};

const CommandType add_joint_type = {
    {.tag = "add_joint",
     .fields = add_joint_fields,
     .size = sizeof(AddJoint),
     .help = "Join two bodies where they are now"},
    check_add_joint,
    apply_add_joint,
    .is_light = true,
};

typedef struct JointCommand {
    Command command;
    const char *joint;
    float position, velocity;
    Motor motor;
} JointCommand;

#define JOINT_NAME_FIELD NAME_FIELD("joint", offsetof(JointCommand, joint), true, "A joint's name")

static bool find_joint(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    prepared->joint = plan_find_joint(plan, ((const JointCommand *)command)->joint, error);
    return prepared->joint != NULL;
}

static bool check_remove_joint(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    if (!find_joint(plan, command, prepared, error)) {
        return false;
    }
    if (prepared->joint->robot) {
        return error_set(error, ERROR_INVALID, "\"%s\" is part of a robot, and can only be removed with it",
                         prepared->joint->name);
    }
    plan_remove_joint(plan, prepared->joint);
    return true;
}

static void apply_remove_joint(World *world, const Command *command, const Prepared *prepared) {
    (void)command;
    world_remove_joint(world, prepared->joint->id);
}

static const Field joint_name_fields[] = {JOINT_NAME_FIELD, {0}};

const CommandType remove_joint_type = {
    {.tag = "remove_joint",
     .fields = joint_name_fields,
     .size = sizeof(JointCommand),
     .help = "Remove a joint"},
    check_remove_joint,
    apply_remove_joint,
    .is_light = true,
};

static bool check_motor(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    if (!find_joint(plan, command, prepared, error)) {
        return false;
    }
    return joint_can_move(prepared->joint) ||
           error_set(error, ERROR_INVALID, "\"%s\" is a %s joint, which has no position to drive",
                     prepared->joint->name, prepared->joint->type_name);
}

static bool finish_motor(JsonReader *reader, json_t *object, void *target) {
    return json_read_part(reader, &motor_schema, object, &((JointCommand *)target)->motor);
}

static void apply_motor(World *world, const Command *command, const Prepared *prepared) {
    physics_set_motor(world->physics, prepared->joint->id, ((const JointCommand *)command)->motor);
}

const CommandType motor_type = {
    {.tag = "motor",
     .fields = joint_name_fields,
     .size = sizeof(JointCommand),
     .finish = finish_motor,
     .also = (const Schema *const[]){&motor_schema, NULL},
     .help = "Drive a joint, until the next such command"},
    check_motor,
    apply_motor,
    .is_light = true,
};

static bool finish_set_joint(JsonReader *reader, json_t *object, void *target) {
    (void)target;
    return json_object_get(object, "position") || json_object_get(object, "velocity") ||
           json_fail(reader, object, NULL, "give \"position\", \"velocity\" or both");
}

static bool check_set_joint(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    if (!check_motor(plan, command, prepared, error)) {
        return false;
    }
    return prepared->joint->robot ||
           error_set(error, ERROR_INVALID, "\"%s\" is not a robot's joint; use its motor, or set its bodies",
                     prepared->joint->name);
}

static void apply_set_joint(World *world, const Command *command, const Prepared *prepared) {
    const JointCommand *set = (const JointCommand *)command;
    PhysicsJointState now = physics_joint_state(world->physics, prepared->joint->id);
    physics_set_joint(world->physics, prepared->joint->id,
                      json_object_get(command->source, "position") ? set->position : now.position,
                      json_object_get(command->source, "velocity") ? set->velocity : now.velocity);
}

static const Field set_joint_fields[] = {
    JOINT_NAME_FIELD,
    {"position", FIELD_FLOAT, offsetof(JointCommand, position), .range = SCENE_RANGE,
     .help = "Radians or metres"},
    {"velocity", FIELD_FLOAT, offsetof(JointCommand, velocity), .range = SCENE_RANGE,
     .help = "Likewise, a second"},
    {0},
};

const CommandType set_joint_type = {
    {.tag = "set_joint",
     .fields = set_joint_fields,
     .size = sizeof(JointCommand),
     .finish = finish_set_joint,
     .help = "Put a robot's joint somewhere at once"},
    check_set_joint,
    apply_set_joint,
    .is_light = true,
};
