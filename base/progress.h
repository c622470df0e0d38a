// How long work tells its caller how far it has come. Wherever a Progress is taken, it may be NULL.
#pragma once

#include <stdint.h>

// Both functions may be called from several threads at once.
typedef struct Progress {
    // `total` is 0 if it is not known.
    void (*report)(void *context, const char *label, int64_t done, int64_t total);
    // The work is over, or is about to write its results.
    void (*end)(void *context);
    void *context;
} Progress;

static inline void progress_report(const Progress *progress, const char *label, int64_t done, int64_t total) {
    if (progress) {
        progress->report(progress->context, label, done, total);
    }
}

static inline void progress_end(const Progress *progress) {
    if (progress) {
        progress->end(progress->context);
    }
}
