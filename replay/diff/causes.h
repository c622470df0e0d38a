// What differs between the inputs of two runs: their scenes, assets, commands and engines.
#pragma once

#include "replay/history_read.h"

typedef struct RunRef {
    History *history;
    int run;
} RunRef;

typedef struct DivergenceCause {
    const char *kind; // "scene", "asset", "command", "engine" or "looks"
    int64_t tick;     // a command's; -1 for the others
    char *path;       // such as `bodies["crate"].friction`
    char *values[2];  // JSON; NULL on the side that lacks it
} DivergenceCause;

typedef struct Causes {
    ARRAY(DivergenceCause) list;
    size_t left_out; // the list is bounded
} Causes;

typedef struct CauseSearch {
    int64_t before_tick; // commands stamped from here on cannot have mattered
    bool with_looks;     // what is only drawn never changes a hash
    const char *suspect; // causes that name this body come first; may be NULL
} CauseSearch;

bool causes_find(const RunRef runs[2], CauseSearch search, Causes *causes, Error *error);
void causes_free(Causes *causes);

// Adds lines for a person. `labels` name the two runs.
void causes_describe(const Causes *causes, const char *const labels[2], TextList *lines);
// The member "causes".
void causes_write(JsonWriter *writer, const Causes *causes);
