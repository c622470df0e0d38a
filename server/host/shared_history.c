#include "server/host/shared_history.h"

#include "base/log.h"

SharedHistory *shared_history_create(History *history, bool closes_with_last_user) {
    SharedHistory *shared = NEW(SharedHistory);
    shared->history = history;
    shared->closes_with_last_user = closes_with_last_user;
    static int64_t last_number;
    shared->number = closes_with_last_user ? __atomic_add_fetch(&last_number, 1, __ATOMIC_RELAXED) : 0;
    return shared;
}

SharedHistory *shared_history_retain(SharedHistory *shared) {
    refcount_retain(&shared->references);
    return shared;
}

void shared_history_release(SharedHistory *shared) {
    if (!refcount_release(&shared->references)) {
        return;
    }
    Error error;
    if (shared->closes_with_last_user && !history_close(shared->history, &error)) {
        log_warning("%s", error.message);
    }
    free(shared);
}
