// A scene's `include` key: other scene files that are merged into it.
#pragma once

#include "sim/formats/scene_reader.h"

// The scene with its includes merged in and no `include` key, or NULL. Lists are joined, the included
// file's items first; named things and settings of the including file win. A file is included only once.
// The reader's arena holds the result and the included documents.
json_t *scene_merge_includes(JsonReader *reader, json_t *scene);
