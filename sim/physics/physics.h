// A world of rigid bodies. See also joint.h, robot.h and query.h, and docs/physics.md for the method.
//
// A step is a pure function of the definitions and of what physics_save writes. Calls that take a const
// world never change a trajectory. One thread uses a world at a time, for reading too; worlds are
// independent.
//
// The caller names bodies and joints with ids, above 0, in two separate spaces. A new id must be higher
// than all that are in use. Passing an id that is not in use, or a number that is not finite, is a bug.
// Poses are of a body's own frame; velocities are of its centre of mass, in the world frame.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/task_pool.h"
#include "sim/math/vector.h"
#include "sim/physics/geom.h"

// A body whose position, or speed, passes this in any coordinate halts its world.
#define PHYSICS_RANGE 1e9f

typedef struct PhysicsWorld PhysicsWorld;

typedef struct PhysicsSettings {
    double tick_seconds;
    int substeps, iterations;
    Vec3 gravity;
    bool sleep;
    // None of these changes a result.
    TaskPool *pool; // optional
    bool avoid_avx2;
    bool always_shares; // a large step among the pool, even where one thread is quicker
} PhysicsSettings;

PhysicsWorld *physics_create(const PhysicsSettings *settings);
void physics_destroy(PhysicsWorld *world);

// Pulls toward `center`: by the inverse square outside `radius`, and in proportion to distance inside.
typedef struct GravitySource {
    Vec3 center;
    float radius, surface_acceleration;
} GravitySource;

// These two wake every body if they change anything.
void physics_set_gravity(PhysicsWorld *world, Vec3 gravity);
void physics_set_gravity_sources(PhysicsWorld *world, const GravitySource *sources, size_t count);
// The uniform part alone.
Vec3 physics_gravity(const PhysicsWorld *world);
Vec3 physics_gravity_at(const PhysicsWorld *world, Vec3 point);

typedef enum Motion {
    MOTION_STATIC,
    MOTION_DYNAMIC,
    MOTION_KINEMATIC, // moves by its velocities; nothing pushes it
} Motion;

typedef struct PhysicsBody {
    const Collider *collider; // the world retains it. NULL collides with nothing. Solid if dynamic
    Motion motion;
    MassProperties mass; // used if dynamic; positive, except for a robot's link
    // A contact takes the geometric mean of `friction`, and the larger of each of the other three.
    // Rolling and spinning friction are lever arms in metres: the most torque for each newton of load.
    float friction, restitution, rolling_friction, spinning_friction;
    float linear_damping, angular_damping; // rates: speed falls as exp(-damping * seconds)
    uint32_t group, mask; // two bodies meet if each one's group has a bit of the other's mask
    float gravity_scale;
    Vec3 surface_velocity; // in its own frame: friction acts as if its surface slid along so, as a belt does
    bool ccd;
    bool sensor; // reports bodies that overlap it, unless they are sensors or both are static
    bool can_sleep;
    bool lock_rotation; // nothing turns it but its own angular velocity
    // The world copies both lists. With geoms, contacts are theirs, and `collider`, which has to cover them
    // all, serves sensors and queries. One geom makes a whole body soft.
    const PhysicsGeom *geoms;
    size_t geom_count;
    const uint32_t *excluded; // bodies that it has no contact with; the ids need not be in use
    size_t excluded_count;
} PhysicsBody;

// Static, friction 0.5, group 1, every bit of the mask, gravity scale 1, able to sleep.
PhysicsBody physics_body_defaults(void);

void physics_add_body(PhysicsWorld *world, uint32_t id, const PhysicsBody *body, Pose pose);
// Removes its joints too, and wakes what it touched or was joined to. Not for a robot's link.
void physics_remove_body(PhysicsWorld *world, uint32_t id);
// Keeps the pose, the joints and (unless it becomes static) the velocities. A link's `motion` is ignored.
void physics_replace_body(PhysicsWorld *world, uint32_t id, const PhysicsBody *body);

// All edits wake the body and what it touches. Those that make no sense for its motion do nothing else.
// Of a robot's links, only the base takes a pose or a velocity, and the whole robot follows.
void physics_set_pose(PhysicsWorld *world, uint32_t id, Pose pose);
void physics_set_velocity(PhysicsWorld *world, uint32_t id, Vec3 velocity, Vec3 angular_velocity);
// A kinematic body reaches `target` exactly at the end of the next tick, carrying what rides on it. It
// shows the velocities that this took, and stops as the tick after begins unless it is moved again.
void physics_move_to(PhysicsWorld *world, uint32_t id, Pose target);
// `at` is a world point, or NULL for the centre of mass.
void physics_apply_impulse(PhysicsWorld *world, uint32_t id, Vec3 impulse, const Vec3 *at);
// At the centre of mass, through every substep of the next tick. Calls add up.
void physics_apply_force(PhysicsWorld *world, uint32_t id, Vec3 force, Vec3 torque);
void physics_wake(PhysicsWorld *world, uint32_t id);
// The two bodies go through each other, until a tick ends with them clear of each other.
void physics_let_pass(PhysicsWorld *world, uint32_t a, uint32_t b);
bool physics_is_passing(const PhysicsWorld *world, uint32_t a, uint32_t b);

typedef struct PhysicsBodyState {
    Pose pose; // exactly as it was given, until the body moves
    Vec3 velocity, angular_velocity;
    bool sleeping; // only ever a dynamic body
} PhysicsBodyState;

PhysicsBodyState physics_body_state(const PhysicsWorld *world, uint32_t id);

// Advances one tick. Does nothing once the world has halted.
void physics_step(PhysicsWorld *world);
// The body that halted the world, or 0. It left PHYSICS_RANGE or reached NaN, though its state stays finite;
// or, if the world is overcrowded, it is one of those that overlap.
uint32_t physics_halted_body(const PhysicsWorld *world);
// Whether it halted because more pairs of bodies were close than physics_pair_limit allows.
bool physics_is_overcrowded(const PhysicsWorld *world);
// For a world of that many bodies. Two bodies are close if their bounds overlap and they may meet.
size_t physics_pair_limit(size_t body_count);

typedef enum PhysicsEventType {
    PHYSICS_TOUCH, // bodies a < b
    PHYSICS_PART,
    PHYSICS_ENTER, // the sensor a and the body b
    PHYSICS_EXIT,
    PHYSICS_SLEEP, // the body a
    PHYSICS_WAKE,
    PHYSICS_BREAK, // the joint a
} PhysicsEventType;

// The blow with which a touch begins.
typedef struct TouchImpact {
    Vec3 point, normal; // the middle of its load; the normal points from a to b
    float speed;        // of approach along the normal, as they met
    float impulse;      // along the normal: the tick's, and what it still takes to end the approach
} TouchImpact;

typedef struct PhysicsEvent {
    PhysicsEventType type;
    uint32_t a, b;
    TouchImpact impact; // of a touch
} PhysicsEvent;

typedef struct PhysicsEvents {
    const PhysicsEvent *items;
    size_t count;
} PhysicsEvents;

// What the last step, and the edits before it, brought about: ordered by type, then a, then b. A bounce
// within one tick is a touch and a part. A removed body parts and exits, so an id may be of one that is
// gone. Valid until the next step; empty after physics_load.
PhysicsEvents physics_events(const PhysicsWorld *world);

// Covers all that physics_save writes, and each definition but for its collider's geometry. Costs in
// proportion to what changed since the last call.
Hash physics_hash(const PhysicsWorld *world);

// Appends all that changes as a world runs, portably.
void physics_save(const PhysicsWorld *world, Buffer *buffer);
// For a fresh world with the same settings, to which the same bodies, robots and joints (broken ones too)
// were added by their current definitions, at any poses. Checks the bytes; if it fails, destroy the world.
bool physics_load(PhysicsWorld *world, Cursor *cursor, Error *error);

typedef struct PhysicsCounts {
    size_t bodies, awake_bodies, joints, pairs, contacts;
} PhysicsCounts;

// For statistics. `contacts` counts the points that the last tick ended with.
PhysicsCounts physics_counts(const PhysicsWorld *world);
