// A feature is a part of the core, such as rules or terrain, that has state of its own. A scene lists
// the features that its worlds run; formats/registry.h tells how one gets there, with its keys and commands.
//
// Its state is hashed and checkpointed, and must depend on nothing but the scene and the commands.
#pragma once

#include "sim/world/snapshot_parts.h"
#include "sim/world/world_state.h"

// All but `name` are optional. The calls with a `state` are skipped while that is NULL.
typedef struct Feature {
    const char *name; // checkpoints store it

    // Its state at tick 0, or NULL for none. The world has its bodies. This must not edit them if
    // `restoring`, when `load` follows.
    void *(*create)(World *world, const void *definition, bool restoring);
    void (*destroy)(void *state);

    // After the scene's commands, in the order of registration. The body table is up to date as it is called.
    void (*before_step)(World *world, void *state);
    // After the physics, with the body table up to date. It may emit events, but not edit bodies.
    void (*after_step)(World *world, void *state);
    void (*body_removed)(World *world, void *state, uint32_t id);
    // Replaces `hit` and returns true if it has something nearer than `hit->fraction`.
    bool (*raycast)(const World *world, const void *state, Vec3 from, Vec3 to, RayHit *hit);

    // The hash covers these bytes too. Write none while the feature is idle, so that it changes no hash.
    void (*save)(const void *state, Buffer *out);
    // Runs before the physics is loaded, and only if `save` wrote something. Bad bytes fail the cursor.
    void (*load)(World *world, void *state, Cursor *cursor);
    // Adds its data to a snapshot with snapshot_publish. `flags` are those of world_snapshot.
    void (*publish)(const World *world, const void *state, unsigned flags, Snapshot *snapshot);
} Feature;

// NULL if it has none, or was registered after the world's scene was read.
void *feature_state(const World *world, const Feature *feature);

// These call each feature in turn.
void features_create(World *world, bool restoring);
void features_destroy(World *world);
void features_before_step(World *world);
void features_after_step(World *world);
void features_body_removed(World *world, uint32_t id);
bool features_raycast(const World *world, Vec3 from, Vec3 to, RayHit *hit);
void features_save(const World *world, Buffer *out);
void features_load(World *world, Cursor *cursor);
void features_publish(const World *world, unsigned flags, Snapshot *snapshot);
