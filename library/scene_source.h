// Scenes and commands from what the host program hands over. These may read whatever its user may.
#pragma once

#include "library/orrery.h"
#include "sim/formats/command_batch.h"

typedef struct SceneSource {
    const char *path, *text; // one of the two
    const char *folder;      // for the files of `text`
    const int64_t *seed;     // or NULL
} SceneSource;

// The defaults, changed by a list that may be NULL.
bool limits_from_list(const OrreryLimit *list, Limits *limits, Error *error);
// `chosen`, or else the folder of `path`, or else the working one, as an absolute path. The caller frees it.
char *scene_folder(const char *chosen, const char *path, Error *error);

// Appends each warning as a line.
const Scene *scene_source_load(const SceneSource *source, AssetLibrary *library, Buffer *warnings,
                               Error *error);
// `arena` keeps it alive.
const Shape *shape_from_text(const char *text, const char *folder, AssetLibrary *library, Arena *arena,
                             Error *error);
// `tree` is one command or an array of them, and may change. It lies in `document`, or in none if that is
// NULL.
const CommandBatch *command_batch_from_tree(const JsonDocument *document, json_t *tree, const char *folder,
                                            AssetLibrary *library, Error *error);
const CommandBatch *command_batch_from_text(const char *text, const char *folder, AssetLibrary *library,
                                            Error *error);
