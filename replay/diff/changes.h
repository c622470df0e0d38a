// Finds what differs between the inputs of two runs, and makes scenes that lie between them.
#pragma once

#include "replay/diff/change.h"

typedef struct RunRef {
    History *history;
    int run;
} RunRef;

// Commands stamped from `before_tick` on are left out. Without `with_looks`, so is what is only drawn. Free
// the changes even if this fails, and before the histories close.
bool changes_find(const RunRef runs[2], int64_t before_tick, bool with_looks, Changes *changes, Error *error);
void changes_free(Changes *changes);

// A's scene and commands with some of the changes made, or NULL if that is no valid scene. The caller
// releases it. Any number of threads may call this at once.
const Scene *changes_mix(const Changes *changes, Selection selection);
