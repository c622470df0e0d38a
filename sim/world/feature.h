// A feature is a part of the core, such as rules or terrain, that has scene keys and state of its own.
// A new one is a Feature, and entries in the tables of registry.c.
//
// Its state is hashed and checkpointed, and must depend on nothing but the scene and the commands.
#pragma once

#include "sim/world/world_state.h"

// All but `name` are optional. The calls with a `state` are skipped while that is NULL.
typedef struct Feature {
    const char *name; // checkpoints store it

    // Reads its keys from the scene's object, into the reader's arena. The rest of the scene has been read.
    bool (*read)(JsonReader *reader, json_t *object, const Scene *scene, const void **definition);
    // Its state at tick 0, or NULL for none. The world has its bodies. This must not edit them if
    // `restoring`, when `load` follows.
    void *(*create)(World *world, const void *definition, bool restoring);
    void (*destroy)(void *state);

    // After the scene's commands, in the order of the table. The body table is up to date as it is called.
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
    // Sets those of its scene keys that a scene of the world as it is now needs changed; null removes one.
    void (*export_keys)(const World *world, const void *state, json_t *keys);
} Feature;

// These end with NULL. The second has every table of top-level keys but the scene's own.
extern const Feature *const feature_table[];
extern const Schema *const scene_key_tables[];

void *feature_state(const World *world, const Feature *feature);

// These call each feature in turn.
bool features_read(JsonReader *reader, json_t *object, Scene *scene);
void features_create(World *world, bool restoring);
void features_destroy(World *world);
void features_before_step(World *world);
void features_after_step(World *world);
void features_body_removed(World *world, uint32_t id);
bool features_raycast(const World *world, Vec3 from, Vec3 to, RayHit *hit);
void features_save(const World *world, Buffer *out);
void features_load(World *world, Cursor *cursor);
// The caller releases it.
json_t *features_export_keys(const World *world);
