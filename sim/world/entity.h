// The bodies and joints of a world: what stays the same between commands, and what changes each tick.
#pragma once

#include "sim/scene/body.h"
#include "sim/scene/joint.h"

// Immutable and reference-counted; `set` replaces it with another of the same id.
typedef struct Body {
    uint32_t id;
    const char *name;
    const char *const *tags;
    size_t tag_count;
    const Shape *shape; // or NULL
    const Look *look;
    BodyProperties properties; // with mass, centre of mass and inertia worked out; mass is 0 unless dynamic
    uint32_t robot;            // the id of its robot's base link, or 0
    Hash hash;                 // leaves out the look
    RefCount references;
} Body;

typedef struct BodyState {
    const Body *body;
    Pose pose;                       // of the body's own frame
    Vec3 velocity, angular_velocity; // of its centre of mass
    bool sleeping;
} BodyState;

// Immutable and reference-counted.
typedef struct Joint {
    uint32_t id;
    const char *name;
    JointType type;
    uint32_t a, b;         // body ids; 0 is the world
    Pose frame_a, frame_b; // the joint's frame in each body's own; X is its axis
    bool has_limits;
    float limits[2];
    uint32_t robot; // the id of its robot's base link, or 0
    json_t *source; // as it was described
    Hash hash;
    RefCount references;
} Joint;

typedef enum MotorMode {
    MOTOR_OFF,
    MOTOR_POSITION,
    MOTOR_VELOCITY,
    MOTOR_EFFORT
} MotorMode;

typedef struct Motor {
    MotorMode mode;
    float target;
    float max_force, kp, kd; // negative: the default
} Motor;

typedef struct JointState {
    const Joint *joint;
    float position, velocity;
    float effort; // what its motor applied over the last tick
    Motor motor;
} JointState;

typedef struct Contact {
    uint32_t a, b;
    Vec3 point;
    Vec3 normal;    // from a to b
    float distance; // negative when they overlap
    float impulse;  // along the normal, summed over the tick's substeps
} Contact;

const Body *body_retain(const Body *body);
void body_release(const Body *body);
bool body_has_tag(const Body *body, const char *tag);

const Joint *joint_retain(const Joint *joint);
void joint_release(const Joint *joint);

const char *motor_mode_name(MotorMode mode);
