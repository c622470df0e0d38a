// Commands that apply together or not at all. A batch is immutable and reference-counted, and belongs to
// no world: read it on any thread, which is where its assets load, then hand it to batch_apply.
#pragma once

#include "sim/formats/scene_json.h"
#include "sim/world/world.h"

typedef struct CommandBatch {
    List commands;  // of const Command *
    json_t *source; // a JSON array, pinned; batch_from_source reads its text back
    AssetSet assets;
    RefCount references;
    Arena arena;
} CommandBatch;

// Its `variants` are the table of commands: each has the op as its `tag`, with `help` and `fields`.
extern const Schema command_schema;

// Reads `array`, which lies in `document` (or in none, if that is NULL), and may change it.
const CommandBatch *batch_read(const JsonDocument *document, json_t *array, AssetLoader *assets,
                               Error *error);
const CommandBatch *batch_from_source(const char *text, size_t size, AssetLibrary *library, Error *error);

// A batch to record for commands that were built in code. Make it before they apply: `world` gives the names
// of their ids. NULL if they cannot apply.
const CommandBatch *batch_of_commands(const World *world, const Command *const *commands, size_t count,
                                      Error *error);

// As world_apply.
bool batch_apply(World *world, const CommandBatch *batch, Error *error);

// Both accept NULL.
const CommandBatch *batch_retain(const CommandBatch *batch);
void batch_release(const CommandBatch *batch);

// Whether reading this array of commands might load files or build large shapes. If not, it is quick.
bool batch_source_is_heavy(const json_t *array);

// Whether it has a `set_stage` or `reload` command, and so may bring GLSL to compile before it is stamped.
bool batch_changes_stage(const CommandBatch *batch);
// The stage as this batch would leave it. The caller releases it.
const Stage *batch_stage_after(const CommandBatch *batch, const Stage *stage, AssetLibrary *library,
                               Error *error);
