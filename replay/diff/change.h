// One difference between the inputs of two runs, which can be made or left out by itself.
#pragma once

#include "replay/diff/blend.h"
#include "replay/history_read.h"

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
