// What may follow a dot. Looks are left out on purpose: they must never change a hash.
#include "sim/features/rules/expression.h"
#include "sim/math/libm.h"
#include "sim/world/joint_angles.h"

#define NUMBER_PROPERTY(name, formula)                                                                       \
    static Value name(const BodyState *state) {                                                              \
        return value_of_number(formula);                                                                     \
    }

NUMBER_PROPERTY(body_x, state->pose.position.x)
NUMBER_PROPERTY(body_y, state->pose.position.y)
NUMBER_PROPERTY(body_z, state->pose.position.z)
NUMBER_PROPERTY(body_vx, state->velocity.x)
NUMBER_PROPERTY(body_vy, state->velocity.y)
NUMBER_PROPERTY(body_vz, state->velocity.z)
NUMBER_PROPERTY(body_speed, vec3_length(state->velocity))
NUMBER_PROPERTY(body_spin, vec3_length(state->angular_velocity))
NUMBER_PROPERTY(body_mass, state->body->properties.mass)

static Value body_position(const BodyState *state) {
    return value_of_vector(state->pose.position);
}

static Value body_velocity(const BodyState *state) {
    return value_of_vector(state->velocity);
}

static Value body_angular_velocity(const BodyState *state) {
    return value_of_vector(state->angular_velocity);
}

static Value body_forward(const BodyState *state) {
    return value_of_vector(quat_rotate(state->pose.rotation, vec3_make(1, 0, 0)));
}

static Value body_up(const BodyState *state) {
    return value_of_vector(quat_rotate(state->pose.rotation, vec3_make(0, 0, 1)));
}

static Value body_tilt(const BodyState *state) {
    Value up = body_up(state);
    return value_of_number(exact_atan2(sqrt(up.x * up.x + up.y * up.y), up.z));
}

static Value body_yaw(const BodyState *state) {
    Value forward = body_forward(state);
    return value_of_number(exact_atan2(forward.y, forward.x));
}

static float joint_position(const JointState *state) {
    return state->position;
}

static float joint_velocity(const JointState *state) {
    return state->velocity;
}

static float joint_effort(const JointState *state) {
    return state->effort;
}

static float joint_load(const JointState *state) {
    return vec3_length(state->force);
}

static Vec3 joint_force(const JointState *state) {
    return state->force;
}

static Vec3 joint_torque(const JointState *state) {
    return state->torque;
}

#define COMPONENT_PROPERTY(name, index)                                                                      \
    static Value name(const float *values, size_t count) {                                                   \
        return value_of_number(count >= 3 ? values[index] : NAN);                                            \
    }

COMPONENT_PROPERTY(sensor_x, 0)
COMPONENT_PROPERTY(sensor_y, 1)
COMPONENT_PROPERTY(sensor_z, 2)

static Value sensor_whole(const float *values, size_t count) {
    return count == 3 ? value_of_vector(vec3_make(values[0], values[1], values[2]))
                      : value_of_number(count == 1 ? values[0] : NAN);
}

// A ray that meets nothing reads -1.
static Value sensor_nearest(const float *values, size_t count) {
    double nearest = NAN;
    for (size_t i = 0; i < count; i++) {
        nearest = values[i] >= 0 ? fmin(nearest, values[i]) : nearest;
    }
    return value_of_number(nearest);
}

const Property property_table[] = {
    {"x", body_x, .of_sensor = sensor_x},
    {"y", body_y, .of_sensor = sensor_y},
    {"z", body_z, .of_sensor = sensor_z},
    {"vx", body_vx},
    {"vy", body_vy},
    {"vz", body_vz},
    {"speed", body_speed},
    {"spin", body_spin},
    {"tilt", body_tilt},
    {"yaw", body_yaw},
    {"mass", body_mass},
    {"position", body_position, joint_position, .is_vector = true},
    {"velocity", body_velocity, joint_velocity, .is_vector = true},
    {"angular_velocity", body_angular_velocity, .is_vector = true},
    {"forward", body_forward, .is_vector = true},
    {"up", body_up, .is_vector = true},
    {"effort", NULL, joint_effort},
    {"twist", .of_joint_among = joint_twist},
    {"travel", .of_joint_among = joint_travel},
    {"steering", .of_joint_among = joint_steering},
    {"load", NULL, joint_load},
    {"force", .vector_of_joint = joint_force, .is_vector = true},
    {"torque", .vector_of_joint = joint_torque, .is_vector = true},
    {"value", .of_sensor = sensor_whole},
    {"nearest", .of_sensor = sensor_nearest},
    {0},
};
