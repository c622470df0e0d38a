// A scene: everything that a run starts from. Immutable, reference-counted and shared among threads.
#pragma once

#include "base/limits.h"
#include "base/map.h"
#include "sim/assets/library.h"
#include "sim/definitions/body.h"

typedef struct Stage Stage;

typedef struct Settings {
    double rate;     // ticks a second: a whole number, unless it follows from `timestep`
    double timestep; // seconds, if the scene gives a tick's length in place of a rate; else 0
    int substeps, iterations;
    Vec3 gravity;
    bool sleep;
    int64_t seed;
} Settings;

// Set by rules. Hashed, shown in the state document, and drawn by text overlays as "{name}".
typedef struct Variable {
    const char *name;
    double value;
} Variable;

typedef struct Preset {
    const char *name;
    List commands; // of const Command *
} Preset;

typedef struct SceneFeature {
    const struct Feature *feature;
    const void *definition; // what it read from the scene, or NULL
} SceneFeature;

typedef struct Scene {
    Settings settings;
    const char *title;    // or NULL
    List bodies;          // of BodyDefinition
    List joints;          // of JointDefinition
    List robots;          // of RobotDefinition
    List commands;        // of const Command *, in order of tick
    List presets;         // of Preset
    List sensors;         // of SensorDefinition; its robots have their own too
    List templates;       // of Template
    List surfaces;        // of NamedSurface
    List variables;       // of Variable
    List gravity_sources; // of GravitySource
    const Stage *stage;
    List features; // of SceneFeature, in the order that they act

    // The whole scene, pinned and with its includes merged in. scene_from_source reads it back.
    const Source *source;
    AssetSet assets; // all that `source` names
    AssetLibrary *library;
    const Limits *limits; // the library's

    const struct PlannedAssembly *planned; // its bodies, robots and joints, which all of its worlds share
    Map shapes, looks;                     // by the hash of their text, for restores to share
    RefCount references;
    Arena arena;
} Scene;

// Both accept NULL.
const Scene *scene_retain(const Scene *scene);
void scene_release(const Scene *scene);
