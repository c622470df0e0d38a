// The inside of a World, for the commands and features that make up the core. Nothing outside sim/ uses it.
//
// Edits happen only between ticks or before the physics steps, never after it: a checkpoint is taken
// straight after a step, and must not hold an edit that is half seen.
#pragma once

#include "sim/definitions/robot.h"
#include "sim/math/random.h"
#include "sim/world/robot_parts.h"
#include "sim/world/values.h"
#include "sim/world/world.h"

typedef struct HeldForce {
    uint32_t body;
    Vec3 force, torque;
    int64_t ticks_left;
} HeldForce;

struct World {
    const Scene *scene;
    const Stage *stage;
    TaskPool *pool;
    Bounds start_bounds;
    char *halt_reason;
    bool is_edited, is_abandoned;
    Hash hash;
    const Snapshot *stored; // only in a posed world (posed_world.h), which shows it
    Annotations annotations;

    // Hashed and checkpointed.
    int64_t tick;
    PhysicsWorld *physics;
    BodyTable bodies;
    ARRAY(JointState) joints; // in order of id
    uint32_t next_body_id, next_joint_id;
    ARRAY(HeldForce) forces;
    Values variables, inputs;
    Random random;
    ARRAY(Event) events; // of the current tick
    void **features;     // each one's state, or NULL where the scene does not use it

    // These follow from the above.
    Map bodies_by_name, joints_by_name;
    Map robots_by_name;     // to the base link
    ARRAY(uint32_t) rigged; // the bases of the robots that have a rig, in order
    Hash entity_hash;       // the sum of the bodies' and joints' own, so that those that rest cost nothing
    Arena event_text;

    // These are empty at every tick's start.
    ARRAY(Event) next_events;
    Arena next_event_text;
    Map removed_bodies; // by id, since the next step's events still name them
};

// A world with settings and nothing in it.
World *world_create_empty(const Scene *scene, TaskPool *pool);
Hash world_compute_hash(const World *world);
// What a checkpoint holds beside a snapshot. Loading fills an empty world, and checks it against its hash.
void world_save_state(const World *world, Buffer *out);
bool world_load_state(World *world, const Snapshot *snapshot, Cursor *cursor, Error *error);
// The parts of that. The head is a snapshot's tick, stage, gravity and variables, and the memory is all that
// is in neither a snapshot nor the physics. Loading the memory creates the features.
void world_load_head(World *world, const Snapshot *snapshot);
bool world_load_entities(World *world, const Snapshot *snapshot);
void world_save_memory(const World *world, Buffer *out);
void world_load_memory(World *world, Cursor *cursor);
bool checkpoint_fail_damaged(Error *error);
// Brings the body table and the joints up to date with the physics.
void world_sync(World *world);

// Adds an event to the step that is under way, or is about to be. Copies the text. The result is valid until
// the next.
Event *world_emit(World *world, EventType type, const char *a, const char *b, const char *detail);
// Makes the events emitted so far those of the current tick.
void world_publish_events(World *world);
// Copies these in place of those of the current tick.
void world_replace_events(World *world, const Event *events, size_t count);

// As physics_contacts of all bodies, and physics_touching, but for a posed world too.
void world_contacts(const World *world, ContactVisitor *visit, void *context);
bool world_touching(const World *world, const BodyState *a, const BodyState *b);

// What the last `input` command left: 0 or false for anything that it did not name.
float world_input_axis(const World *world, const char *player, const char *axis);
bool world_input_button(const World *world, const char *player, const char *button);

// The edits below cannot fail: a Plan has checked them.
void world_insert_body(World *world, const Body *body, Pose pose, Vec3 velocity, Vec3 angular_velocity);
void world_replace_body(World *world, const Body *body);
// With its joints and held forces. For a robot's base, the whole robot.
void world_remove_body(World *world, uint32_t id);

void world_insert_joint(World *world, const Joint *joint);
// With another of the same id, which differs only in what `set_joint` can change.
void world_tune_joint(World *world, const Joint *joint);
void world_remove_joint(World *world, uint32_t id);

// The parts must be resolved.
void world_insert_robot(World *world, const RobotParts *parts, Pose pose);
