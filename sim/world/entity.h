// The bodies and joints of a world: what stays the same between commands, and what changes each tick.
#pragma once

#include "sim/definitions/body.h"
#include "sim/definitions/joint.h"
#include "sim/definitions/look.h"
#include "sim/physics/query.h"
#include "sim/world/body_geoms.h"
#include "sim/world/rig.h"

// What a robot's base link knows of the whole. The other links have the ids that follow it.
typedef struct RobotTraits {
    const char *name; // NULL for any other body
    bool fixed, self_collision;
    const Rig *rig; // or NULL
} RobotTraits;

// The name in a world of a part of the robot. The caller frees it.
char *robot_part_name(const RobotTraits *robot, const char *part);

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
    RobotTraits robot_traits;
    BodyProperties given; // as they were written, for `set` to change
    Hash hash;            // leaves out the look
    BodyGeoms contact;    // a draft needs only its `rules`
    RefCount references;
    Arena arena;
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
    const char *type_name; // as it was written, such as "revolute" for a robot's hinge
    uint32_t a, b;         // body ids; 0 is the world
    Pose frame_a, frame_b; // the joint's frame in each body's own; X is its axis
    bool has_limits;
    float limits[2];
    uint32_t robot; // the id of its robot's base link, or 0
    JointDefinition
        definition;    // placed by its frames, and with its bodies by name; only a link's has a `name`
    char *stored_text; // see formats/stored_text.h
    Hash hash;
    RefCount references;
    Arena arena;
} Joint;

typedef struct JointState {
    const Joint *joint;
    float position, velocity;
    float effort; // what its motor applied over the last tick
    Vec3 force,
        torque; // that `a` applied to `b` over the last tick, in the world; NaN if that was not stored
    Motor motor;
    bool broken; // it holds nothing, but keeps its name until it is removed
} JointState;

// A body's fields, to change and pass to body_create. It leaves out the count, which other threads change.
Body body_draft(const Body *body);
// Copies `draft` and works out its `properties` and `hash`. Fails if it could not be simulated.
const Body *body_create(const Body *draft, Error *error);
PhysicsBody body_physics(const Body *body);
const Body *body_retain(const Body *body);
void body_release(const Body *body);
void body_release_any(const void *body); // for arena_defer
bool body_has_tag(const Body *body, const char *tag);

// Copies `draft`, of which it reads `id`, `name`, `a`, `b`, `robot` and `definition`.
const Joint *joint_create(const Joint *draft);
PhysicsJoint joint_as_physics(const Joint *joint);
// Whether it has a position that a motor can drive.
bool joint_can_move(const Joint *joint);
bool joint_takes_motor(const Joint *joint, MotorMode mode);
const Joint *joint_retain(const Joint *joint);
void joint_release(const Joint *joint);
void joint_release_any(const void *joint);
