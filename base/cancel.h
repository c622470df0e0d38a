// Lets one thread, or a signal handler, ask long work on another to stop. Not set when zeroed.
#pragma once

#include <stdbool.h>

typedef struct Cancel {
    bool requested;
} Cancel;

static inline void cancel_request(Cancel *cancel) {
    __atomic_store_n(&cancel->requested, true, __ATOMIC_RELAXED);
}

// False for NULL.
static inline bool cancel_requested(const Cancel *cancel) {
    return cancel && __atomic_load_n(&cancel->requested, __ATOMIC_RELAXED);
}
