// What differs between the inputs of two runs, as changes that can each be made or left out.
#pragma once

#include "replay/diff/blend.h"
#include "replay/history_read.h"

typedef struct RunRef {
    History *history;
    int run;
} RunRef;

typedef struct Change {
    const char *kind;        // "scene", "asset", "command", "limit", "looks" or "engine"
    int64_t tick, last_tick; // a command's, which has two if it was moved; -1 for the others
    const char *path;        // such as `bodies["crate"].friction`
    const char *series;      // equal for changes of one sort, such as one control's at many ticks
    const json_t *values[2]; // NULL on the side that lacks it
    size_t lines[2];         // if the values are lines of a text, the number of the first; else 0
} Change;

// Empty when zeroed.
typedef struct Changes {
    ARRAY(Change) list;
    AssetLibrary *library; // has the assets of both runs
    History *stores[2];
    const Blend *scene, *commands, *limits;
    Arena arena;
} Changes;

// Commands stamped from `before_tick` on are left out. Without `with_looks`, so is what is only drawn. Free
// the changes even if this fails, and before the histories close.
bool changes_find(const RunRef runs[2], int64_t before_tick, bool with_looks, Changes *changes, Error *error);
void changes_free(Changes *changes);

// A's scene and commands with some of the changes made, or NULL if that is no valid scene. The caller releases
// it. Any number of threads may call this at once.
const Scene *changes_mix(const Changes *changes, Selection selection);
