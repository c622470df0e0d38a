// A history and the count of the worlds that use it. Most worlds share the server's own; a recording that is
// opened later brings another, which closes with the last world that was forked from it.
#pragma once

#include "replay/history.h"

typedef struct SharedHistory {
    History *history;
    int64_t number; // 0 for the server's own
    bool closes_with_last_user;
    RefCount references;
} SharedHistory;

SharedHistory *shared_history_create(History *history, bool closes_with_last_user);
SharedHistory *shared_history_retain(SharedHistory *shared);
void shared_history_release(SharedHistory *shared);
