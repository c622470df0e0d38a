// The deterministic core: state[n + 1] = step(state[n], commands[n]), and nothing else touches a world.
//
// One thread uses a world at a time; different worlds share nothing that changes. No function that takes
// a const World affects its trajectory.
#pragma once

#include "base/attempt.h"
#include "base/task_pool.h"
#include "sim/world/annotations.h"
#include "sim/world/command.h"
#include "sim/world/event.h"
#include "sim/world/snapshot.h"

typedef struct World World;

// The world at tick 0. `pool` may be NULL; it never changes a result.
World *world_create(const Scene *scene, TaskPool *pool);
// The same, but running out of memory is an error, and not the end of the program.
World *world_try_create(const Scene *scene, TaskPool *pool, Error *error);
// The same for the scene of an earlier world, which spares it some work.
World *world_try_create_again(const World *earlier, Error *error);
// Accepts NULL.
void world_destroy(World *world);

// Applies external commands (commands.h) in order, stamped with the current tick. On failure nothing has
// changed, unless the world is abandoned.
bool world_apply(World *world, const Command *const *commands, size_t count, Error *error);

// Applies the scene's commands and the rules', and advances one tick. If a body reaches NaN or infinity
// it fails with ERROR_CONFLICT, naming the tick and the body, and the world is halted: it keeps its last
// good tick for snapshots, and refuses all further steps and commands.
bool world_step(World *world, Error *error);
// The same, but it abandons the world, with ERROR_CANCELLED, soon after the interruption is due.
bool world_step_unless(World *world, const Interruption *interruption, Error *error);
// Whether a step or a batch was given up halfway, for an interruption or with ERROR_MEMORY. The world is then
// halted and empty: its last good tick is to be had from its history.
bool world_is_abandoned(const World *world);
// Why it halted, or NULL.
const char *world_halt_reason(const World *world);

const Scene *world_scene(const World *world);
int64_t world_tick(const World *world);
// The hash of the current tick, which commands applied since do not change.
Hash world_hash(const World *world);
// Whether external commands have been applied since the current tick began.
bool world_is_edited(const World *world);

// The events that carry the current tick. Valid until the next step.
const Event *world_events(const World *world, size_t *count);

const Snapshot *world_snapshot(const World *world, unsigned flags);
// The same, or NULL if its contacts do not fit in memory. It has only those of `body`, unless that is 0.
const Snapshot *world_snapshot_if_it_fits(const World *world, unsigned flags, uint32_t body, Error *error);

// For its snapshots to show. They change nothing else.
Annotations *world_annotations(World *world);

// All of them, with no snapshot to take. Valid until the world changes.
const BodyTable *world_bodies(const World *world);
const JointState *world_joints(const World *world, size_t *count);

// NULL if there is none. Valid until the world changes.
const BodyState *world_find_body(const World *world, const char *name);
const BodyState *world_body(const World *world, uint32_t id);

// Visits the deepest point of each pair of bodies that overlap by more than `depth`. It needs no step first.
void world_penetrations(const World *world, float depth, ContactVisitor *visit, void *context);
PhysicsCounts world_counts(const World *world);

typedef struct RayHit {
    const Body *body; // valid until the world changes
    Vec3 point, normal;
    float fraction;
} RayHit;

// The nearest body between two points. Sensors are passed over.
bool world_raycast(const World *world, Vec3 from, Vec3 to, RayHit *hit);

// NULL if there is none. Valid until the world changes.
const JointState *world_joint(const World *world, uint32_t id);
const JointState *world_find_joint(const World *world, const char *name);
