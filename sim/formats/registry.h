// The tables of what scenes and commands can say. sim/registry.c lists what is built in, and a program can
// add features of its own:
//
//     static const FeatureFormat wind_format = {&wind_feature, &wind_scene_schema, read_wind};
//     feature_register(&wind_format, NULL, &error);
#pragma once

#include "sim/formats/command_json.h"
#include "sim/world/feature.h"

// How a feature is written in a scene. All but `feature` are optional.
typedef struct FeatureFormat {
    const Feature *feature;
    const Schema *scene_keys; // its top-level keys, each a FIELD_LATER
    // Reads them from the scene's object, into the reader's arena. The rest of the scene has been read.
    bool (*read)(JsonReader *reader, json_t *object, const Scene *scene, const void **definition);
} FeatureFormat;

enum {
    REGISTRY_CAPACITY = 64
};

// Each ends with NULL.
extern const FeatureFormat *feature_table[REGISTRY_CAPACITY];
extern const Schema *command_table[REGISTRY_CAPACITY];    // each is the `schema` of a CommandFormat
extern const Schema *scene_key_tables[REGISTRY_CAPACITY]; // every table of top-level keys but the scene's own

// Adds a feature to every scene that is read from now on, to act after those before it. `commands` ends with
// NULL, or is NULL. All must last as long as the program, and no other thread may be using the core. Fails,
// and adds nothing, if its name, a key or an op is taken. A feature that a scene does not use must stay idle.
bool feature_register(const FeatureFormat *format, const CommandFormat *const *commands, Error *error);

// Sets the scene's `features`.
bool features_read(JsonReader *reader, json_t *object, Scene *scene);
