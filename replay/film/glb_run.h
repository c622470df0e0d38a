// A run of a recording as an animated glTF file.
#pragma once

#include "replay/history.h"

typedef struct GlbRun {
    History *history;
    int run;
    int64_t from, to, every;     // both ends are included
    const char *const *patterns; // of the bodies to take; with none, it takes all
    size_t pattern_count;
    const Cancel *cancel; // optional
} GlbRun;

// Appends the file.
bool glb_run_write(const GlbRun *job, Buffer *out, Error *error);
