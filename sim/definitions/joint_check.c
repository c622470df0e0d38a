// Checks joints and motors that were built in code.
#include <float.h>

#include "sim/definitions/joint.h"

bool motor_check(Motor motor, Error *error) {
    if ((unsigned)motor.mode > MOTOR_ROTATION) {
        return error_set(error, ERROR_INVALID,
                         "a motor's mode is off, position, velocity, effort or rotation");
    }
    double most = motor.mode == MOTOR_EFFORT ? FLT_MAX : SCENE_MAX_MAGNITUDE;
    most = motor.mode == MOTOR_OFF || motor.mode == MOTOR_ROTATION ? 0 : most;
    double most_velocity = motor.mode == MOTOR_POSITION ? SCENE_MAX_MAGNITUDE : 0;
    double most_effort = motor.mode == MOTOR_POSITION || motor.mode == MOTOR_VELOCITY ? FLT_MAX : 0;
    return require_numbers(motor_mode_name(motor.mode), &motor.target, 1, -most, most, error) &&
           require_numbers("velocity", &motor.target_velocity, 1, -most_velocity, most_velocity, error) &&
           require_numbers("effort", &motor.feed_forward, 1, -most_effort, most_effort, error) &&
           (motor.mode != MOTOR_ROTATION || require_rotation("rotation", motor.rotation, error)) &&
           require_numbers("steering", &motor.steering, 1, -LARGEST_ANGLE, LARGEST_ANGLE, error) &&
           require_numbers("max_force", &motor.max_force, 1, 0, INFINITY, error) &&
           require_numbers("kp", &motor.kp, 1, 0, 1e12, error) &&
           require_numbers("kd", &motor.kd, 1, 0, 1e12, error);
}

static bool is_limited(JointLimits limits) {
    return limits.low != 1 || limits.high != -1;
}

bool limits_check(const char *what, JointLimits limits, Error *error) {
    return !is_limited(limits) ||
           (require_coordinates(what, &limits.low, 2, error) &&
            (limits.low <= limits.high ||
             error_set(error, ERROR_INVALID, "the low limit is above the high one; {1, -1} is none")));
}

static bool check_strengths(const char *what, const float *values, size_t count, Error *error) {
    return require_numbers(what, values, count, 0, LARGEST_STRENGTH, error);
}

bool softness_check(const Softness *softness, Error *error) {
    const float *reference = softness->reference;
    if ((reference[0] > 0) != (reference[1] > 0) || (reference[0] == 0 && reference[1] != 0)) {
        return error_set(
            error, ERROR_INVALID,
            "solref: both numbers are positive, or the first is negative and the second is not positive");
    }
    if (softness->stiffness > 0 ? reference[0] != 0 : softness->damping > 0) {
        return error_set(error, ERROR_INVALID,
                         "give \"stiffness\" with its \"damping\", or \"solref\", not both");
    }
    return check_strengths("stiffness", &softness->stiffness, 1, error) &&
           check_strengths("damping", &softness->damping, 1, error) &&
           require_coordinates("solref", reference, 2, error) &&
           require_coordinates("solimp", softness->impedance, COUNT_OF(softness->impedance), error);
}

static bool check_values(const JointDefinition *joint, Error *error) {
    const PhysicsJoint *physics = &joint->physics;
    for (size_t axis = 0; axis < COUNT_OF(physics->axis_limits); axis++) {
        if (!limits_check("limits", physics->axis_limits[axis], error)) {
            return false;
        }
    }
    return limits_check("limits", physics->limits, error) && motor_check(joint->motor, error) &&
           softness_check(&physics->softness, error) &&
           limits_check("twist_limits", physics->twist_limits, error) &&
           require_numbers("twist_limits", &physics->twist_limits.low, 2, -LARGEST_ANGLE, LARGEST_ANGLE,
                           error) &&
           require_coordinates("ratio", &physics->ratio, 1, error) &&
           require_coordinates("up", &joint->up.x, 3, error) &&
           check_strengths("stiffness", &physics->stiffness, 1, error) &&
           check_strengths("damping", &physics->damping, 1, error) &&
           check_strengths("friction", &physics->friction, 1, error) &&
           check_strengths("axis_stiffness", physics->axis_stiffness, 6, error) &&
           check_strengths("axis_damping", physics->axis_damping, 6, error) &&
           require_numbers("length", &physics->length, 1, 0, SCENE_MAX_MAGNITUDE, error) &&
           require_numbers("break_force", &physics->break_force, 1, FLT_MIN, INFINITY, error) &&
           require_numbers("break_torque", &physics->break_torque, 1, FLT_MIN, INFINITY, error) &&
           require_pose("frame_a", physics->frame_a, error) &&
           require_pose("frame_b", physics->frame_b, error) &&
           require_coordinates("anchor", &joint->anchor.x, 3, error) &&
           require_coordinates("anchor_b", &joint->anchor_b.x, 3, error) &&
           require_coordinates("axis", &joint->axis.x, 3, error) &&
           (!vec3_is_zero(joint->axis) ||
            error_set(error, ERROR_INVALID, "axis: a direction cannot be zero"));
}

// The JointOption of each group of fields that is not at its defaults.
static unsigned options_used(const JointDefinition *joint, unsigned limits_option) {
    const PhysicsJoint *physics = &joint->physics;
    unsigned used = is_limited(physics->limits) ? limits_option : 0;
    used |= physics->stiffness != 0 || physics->damping != 0 ? JOINT_TAKES_SPRING : 0;
    used |= is_limited(physics->twist_limits) || joint->motor.mode == MOTOR_ROTATION ? JOINT_TAKES_CONE : 0;
    used |= joint->motor.mode != MOTOR_OFF && joint->motor.mode != MOTOR_ROTATION ? JOINT_TAKES_MOTOR : 0;
    used |= joint->motor.steering != 0 ? JOINT_TAKES_STEERING : 0;
    used |= joint->geared[0] || joint->geared[1] || physics->ratio != 1 ? JOINT_TAKES_GEARING : 0;
    used |= physics->friction != 0 ? JOINT_TAKES_FRICTION : 0;
    used |= joint->has_anchor_b || joint->has_length || physics->length != 0 ? JOINT_TAKES_SPAN : 0;
    used |= joint->rope ? JOINT_TAKES_ROPE : 0;
    for (size_t axis = 0; axis < COUNT_OF(physics->axis_limits); axis++) {
        JointLimits limits = physics->axis_limits[axis];
        if (limits.low != 0 || limits.high != 0 || physics->axis_stiffness[axis] != 0 ||
            physics->axis_damping[axis] != 0) {
            used |= JOINT_TAKES_SIX_AXES;
        }
    }
    return used;
}

bool wheel_has_up(const JointDefinition *wheel) {
    return vec3_length(vec3_cross(vec3_normalize(wheel->axis), vec3_normalize(wheel->up))) > 0.01F;
}

// NULL if there is none.
static const char *contradiction_in(const JointDefinition *joint) {
    const PhysicsJoint *physics = &joint->physics;
    unsigned options = joint_kinds[physics->type].options;
    unsigned used = options_used(joint, options & JOINT_TAKES_CONE ? JOINT_TAKES_CONE : JOINT_TAKES_TRAVEL);
    if (used & ~options) {
        return "it has a field set that its type does not take";
    }
    if (joint->has_frames && (joint->has_anchor || joint->has_anchor_b || joint->along_axis)) {
        return "give an anchor and an axis, or frames, not both";
    }
    if (joint->along_axis && (physics->type != JOINT_SPRING || (used & JOINT_TAKES_SPAN))) {
        return "only a spring goes along its axis, and then takes no length or anchor_b";
    }
    bool has_axis = !vec3_is_zero(vec3_sub(joint->axis, joint_kinds[physics->type].usual_axis));
    if (physics->type == JOINT_SPRING && has_axis && !joint->along_axis && !joint->has_frames) {
        return "an axis needs along_axis";
    }
    if (physics->length != 0 && !joint->has_length) {
        return "a length needs has_length";
    }
    if ((options & JOINT_TAKES_GEARING) && !(joint->geared[0] && joint->geared[1])) {
        return "it needs two joints";
    }
    if ((options & JOINT_TAKES_STEERING) && !joint->has_frames && !wheel_has_up(joint)) {
        return "its `up` cannot lie along its axis";
    }
    if ((options & JOINT_TAKES_CONE) && is_limited(physics->limits) &&
        (physics->limits.low > 0 || physics->limits.high < 0)) {
        return "its limits are a cone, [0, half angle]";
    }
    return joint->rope && is_limited(physics->limits) ? "give rope or limits, not both" : NULL;
}

bool joint_definition_check(const JointDefinition *joint, Error *error) {
    if ((unsigned)joint->physics.type >= JOINT_TYPE_COUNT) {
        return error_set(error, ERROR_INVALID, "there is no such type of joint");
    }
    const char *contradiction = contradiction_in(joint);
    if (contradiction) {
        return error_set(error, ERROR_INVALID, "a %s joint: %s", joint_kinds[joint->physics.type].name,
                         contradiction);
    }
    return (!joint->name || require_name("name", joint->name, error)) && check_values(joint, error);
}

bool link_joint_check(const JointDefinition *joint, Error *error) {
    if ((unsigned)joint->link_type > URDF_FLOATING || (unsigned)joint->part > JOINT_PARTS) {
        return error_set(error, ERROR_INVALID,
                         "a link's joint is fixed, revolute, continuous, prismatic, ball or free");
    }
    if (joint->motor.mode == MOTOR_ROTATION || joint->motor.steering != 0) {
        return error_set(error, ERROR_INVALID, "a link's motor takes no rotation or steering");
    }
    return require_name("joint", joint->name, error) && check_values(joint, error) &&
           require_pose("origin", joint->origin, error) &&
           require_numbers("max_effort", &joint->max_effort, 1, 0, FLT_MAX, error) &&
           require_numbers("max_velocity", &joint->max_velocity, 1, 0, FLT_MAX, error) &&
           require_coordinates("reference", &joint->reference, 1, error) &&
           require_coordinates("spring_position", &joint->spring_position, 1, error) &&
           check_strengths("armature", &joint->armature, 1, error) &&
           check_strengths("limit_margin", &joint->limit_margin, 1, error) &&
           softness_check(&joint->limit_softness, error) &&
           softness_check(&joint->friction_softness, error) &&
           limits_check("actuator_range", joint->actuator_range, error) &&
           require_coordinates("start", joint->start, COUNT_OF(joint->start), error) &&
           require_coordinates("mimic", &joint->mimic.multiplier, 2, error);
}
