// Scenes in JSON.
#pragma once

#include "base/json_document.h"
#include "sim/definitions/scene.h"
#include "sim/formats/scene_reader.h"

enum {
    SCENE_FORMAT_VERSION = 1
};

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

// Its key `test`, which the test runner reads, or NULL.
json_t *scene_test_json(const Scene *scene);
