// The moment that was being looked at when a copy of a history was saved. Only the inspector goes by it.
#pragma once

#include "replay/history.h"

typedef struct Bookmark {
    int run;      // 0 if there is none
    int64_t tick; // negative for the run's end
} Bookmark;

// One that names no moment of this history counts as none.
Bookmark history_bookmark(History *history);
// A consistent copy with that bookmark, as a file with no name. Gives a descriptor that the caller closes, or
// -1.
int history_copy_unnamed(History *history, Bookmark bookmark, Error *error);
