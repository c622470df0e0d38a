// A scene: everything that a run starts from. Immutable, reference-counted and shared among threads.
#pragma once

#include "base/json_document.h"
#include "base/limits.h"
#include "sim/definitions/body.h"

enum {
    SCENE_FORMAT_VERSION = 1
};

typedef struct Stage Stage;

typedef struct Settings {
    int rate, substeps, iterations;
    Vec3 gravity;
    bool sleep;
    int64_t seed;
} Settings;

typedef struct Scene {
    Settings settings;
    const char *title;    // or NULL
    List bodies;          // of BodyDefinition
    List joints;          // of JointDefinition
    List robots;          // of RobotDefinition
    List commands;        // of const Command *, in order of tick
    List templates;       // of Template
    List surfaces;        // of NamedSurface
    json_t *variables;    // an object of numbers, or NULL
    List gravity_sources; // of GravitySource
    const Stage *stage;
    json_t *test; // or NULL; the test runner reads it

    // The whole scene, pinned and with its includes merged in. scene_from_source reads it back.
    json_t *source;
    AssetSet assets; // all that `source` names
    AssetLibrary *library;
    const Limits *limits; // the library's

    const struct PlannedGroup *opening; // its bodies, robots and joints, which all of its worlds share
    const void **feature_definitions;   // by index in the table of features
    Map shapes, looks;                  // by the hash of their text, for restores to share
    RefCount references;
    Arena arena;
} Scene;

extern const Schema scene_schema;

// Reads `object`, which lies in `document` (or in none, if that is NULL), and may change it. Checks all
// that can be checked before a run: a scene that reads always makes a world.
const Scene *scene_read(const JsonDocument *document, json_t *object, AssetLoader *assets, Error *error);
// Reads the text of a scene's `source`. Its assets come from the library.
const Scene *scene_from_source(const char *text, size_t size, AssetLibrary *library, Error *error);
// Reads a changed copy of a scene's `source`, and shares nothing with it.
const Scene *scene_from_tree(const json_t *tree, AssetLibrary *library, Error *error);
// The same scene with another seed, and so with its generators run again.
const Scene *scene_with_seed(const Scene *scene, int64_t seed, Error *error);

// Both accept NULL.
const Scene *scene_retain(const Scene *scene);
void scene_release(const Scene *scene);
