// add_joint, remove_joint, set_joint, motor and steer.
#include "sim/physics/robot.h"
#include "sim/world/command_type.h"
#include "sim/world/removal.h"

static bool check_add_joint(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    prepared->joint = plan_add_joint(plan, &((const AddJointCommand *)command)->joint, error);
    return prepared->joint != NULL;
}

static void apply_add_joint(World *world, const Command *command, const Prepared *prepared) {
    world_add_joint(world, prepared->joint, &((const AddJointCommand *)command)->joint);
}

static bool check_remove_joint(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    prepared->joint = plan_joint(plan, ((const RemoveJointCommand *)command)->joint, error);
    if (!prepared->joint) {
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
    world_detach_joint(world, prepared->joint->id);
}

static bool find_moving_joint(Plan *plan, Reference joint, Prepared *prepared, Error *error) {
    prepared->joint = plan_joint(plan, joint, error);
    if (!prepared->joint) {
        return false;
    }
    return joint_can_move(prepared->joint) ||
           error_set(error, ERROR_INVALID, "\"%s\" is a %s joint, which has no position to drive",
                     prepared->joint->name, prepared->joint->type_name);
}

static bool check_motor(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const MotorCommand *drive = (const MotorCommand *)command;
    const Joint *joint = motor_check(drive->motor, error) ? plan_joint(plan, drive->joint, error) : NULL;
    prepared->joint = joint;
    if (!joint || joint_takes_motor(joint, drive->motor.mode)) {
        return joint != NULL;
    }
    if (drive->motor.mode == MOTOR_ROTATION) {
        return error_set(error, ERROR_INVALID,
                         "only a ball joint between bodies is driven to a rotation, and \"%s\" is not one",
                         joint->name);
    }
    return error_set(error, ERROR_INVALID, "\"%s\" is a %s joint, which has no position to drive%s",
                     joint->name, joint->type_name,
                     joint_takes_motor(joint, MOTOR_ROTATION) ? "; give it a \"rotation\"" : "");
}

static void apply_motor(World *world, const Command *command, const Prepared *prepared) {
    const Joint *joint = prepared->joint;
    Motor motor = ((const MotorCommand *)command)->motor;
    motor.steering =
        joint->type == JOINT_WHEEL ? physics_joint_state(world->physics, joint->id).motor.steering : 0;
    physics_set_motor(world->physics, joint->id, motor);
}

static bool check_steer(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const SteerCommand *steer = (const SteerCommand *)command;
    if (!require_numbers("angle", &steer->angle, 1, -LARGEST_ANGLE, LARGEST_ANGLE, error)) {
        return false;
    }
    const Joint *joint = prepared->joint = plan_joint(plan, steer->joint, error);
    return joint && (joint->type == JOINT_WHEEL ||
                     error_set(error, ERROR_INVALID, "only a wheel steers, and \"%s\" is a %s joint",
                               joint->name, joint->type_name));
}

static void apply_steer(World *world, const Command *command, const Prepared *prepared) {
    Motor motor = physics_joint_state(world->physics, prepared->joint->id).motor;
    motor.steering = ((const SteerCommand *)command)->angle + 0.0F;
    physics_set_motor(world->physics, prepared->joint->id, motor);
}

static JointDefinition as_tuned(const Joint *joint, const SetJointCommand *set) {
    JointDefinition tuned = joint_tuned(&joint->definition, &set->tuning, set->tuned);
    joint_physics_merge(&tuned.physics, &set->change, set->tuned);
    return tuned;
}

// In the order of TuningKey, with the JointOptions that allow each. Any joint takes one that has none.
static const struct {
    const char *name;
    unsigned options;
} tuning_keys[] = {
    {"limits", JOINT_TAKES_TRAVEL | JOINT_TAKES_CONE},
    {"stiffness", JOINT_TAKES_SPRING},
    {"damping", JOINT_TAKES_SPRING},
    {"friction", JOINT_TAKES_FRICTION},
    {"armature"},
    {"break_force"},
    {"break_torque"},
    {"twist_limits", JOINT_TAKES_CONE},
    {"length", JOINT_TAKES_SPAN},
    {"ratio", JOINT_TAKES_GEARING},
    {"linear_limits", JOINT_TAKES_SIX_AXES},
    {"angular_limits", JOINT_TAKES_SIX_AXES},
    {"linear_stiffness", JOINT_TAKES_SIX_AXES},
    {"angular_stiffness", JOINT_TAKES_SIX_AXES},
    {"linear_damping", JOINT_TAKES_SIX_AXES},
    {"angular_damping", JOINT_TAKES_SIX_AXES},
};

static bool check_keys(const Joint *joint, unsigned keys, Error *error) {
    unsigned options = joint_kinds[joint->type].options;
    for (size_t i = 0; i < COUNT_OF(tuning_keys); i++) {
        if (keys >> i & 1 && tuning_keys[i].options && !(tuning_keys[i].options & options)) {
            bool is_by_axis = joint->type == JOINT_6DOF && 1U << i <= TUNE_DAMPING;
            return error_set(error, ERROR_INVALID, "\"%s\" is a %s joint, which does not take \"%s\"%s",
                             joint->name, joint->type_name, tuning_keys[i].name,
                             is_by_axis ? " as a whole; put \"linear_\" or \"angular_\" before that" : "");
        }
    }
    return true;
}

static bool check_tuning(const Joint *joint, const SetJointCommand *set, Error *error) {
    JointDefinition tuned = as_tuned(joint, set);
    if (!joint->robot) {
        return set->tuned & TUNE_ARMATURE
                   ? error_set(error, ERROR_INVALID, "only a robot's joint has an armature")
                   : check_keys(joint, set->tuned, error) && joint_definition_check(&tuned, error);
    }
    if (set->tuned >= TUNE_BREAK_FORCE) {
        return error_set(error, ERROR_INVALID,
                         "\"%s\" is a robot's joint, which takes only limits, stiffness, damping, friction "
                         "and an armature",
                         joint->name);
    }
    if (joint->type == JOINT_FIXED || tuned.part ||
        (tuned.link_type == URDF_FLOATING && (set->tuned & TUNE_LIMITS))) {
        return error_set(error, ERROR_INVALID, "\"%s\" is %s", joint->name,
                         tuned.part ? "a part of a joint; change the whole"
                                    : "fixed or free, and takes no such change");
    }
    return link_joint_check(&tuned, error);
}

static bool check_placing(Plan *plan, const SetJointCommand *set, Prepared *prepared, Error *error) {
    if (!require_coordinates("position", &set->position, 1, error) ||
        !require_coordinates("velocity", &set->velocity, 1, error) ||
        !find_moving_joint(plan, set->joint, prepared, error)) {
        return false;
    }
    return prepared->joint->robot ||
           error_set(error, ERROR_INVALID, "\"%s\" is not a robot's joint; use its motor, or set its bodies",
                     prepared->joint->name);
}

static bool check_set_joint(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    const SetJointCommand *set = (const SetJointCommand *)command;
    bool places = set->has_position || set->has_velocity;
    if (!places && !set->tuned) {
        return error_set(error, ERROR_INVALID, "give a position, a velocity or something else to change");
    }
    prepared->joint = plan_joint(plan, set->joint, error);
    if (!prepared->joint) {
        return false;
    }
    // Tuning replaces the world's own, which other commands of the batch may point to.
    if (set->tuned) {
        arena_defer(&plan->arena, joint_release_any, joint_retain(prepared->joint));
    }
    return (!places || check_placing(plan, set, prepared, error)) &&
           (!set->tuned || check_tuning(prepared->joint, set, error));
}

static void tune_joint(World *world, uint32_t id, const SetJointCommand *set) {
    const Joint *now = world_joint(world, id)->joint;
    Joint draft = {.id = id, .name = now->name, .a = now->a, .b = now->b, .robot = now->robot};
    draft.definition = as_tuned(now, set);
    const Joint *tuned = joint_create(&draft);
    world_tune_joint(world, tuned);
    joint_release(tuned);
}

static void apply_set_joint(World *world, const Command *command, const Prepared *prepared) {
    const SetJointCommand *set = (const SetJointCommand *)command;
    uint32_t id = prepared->joint->id;
    if (set->tuned) {
        tune_joint(world, id, set);
    }
    if (set->has_position || set->has_velocity) {
        PhysicsJointState now = physics_joint_state(world->physics, id);
        physics_set_joint(world->physics, id, set->has_position ? set->position : now.position,
                          set->has_velocity ? set->velocity : now.velocity);
    }
}

const CommandType add_joint_type = {"add_joint", check_add_joint, apply_add_joint};
const CommandType remove_joint_type = {"remove_joint", check_remove_joint, apply_remove_joint};
const CommandType motor_type = {"motor", check_motor, apply_motor};
const CommandType set_joint_type = {"set_joint", check_set_joint, apply_set_joint};
const CommandType steer_type = {"steer", check_steer, apply_steer};
