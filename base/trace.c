#include "base/trace.h"

#include <pthread.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/forking.h"
#include "base/memory.h"

enum {
    KEPT_RECORDS = 16384
};

FORK_SAFE_MUTEX(lock)
static TraceRecord kept[KEPT_RECORDS];
static size_t record_count;
static bool enabled;
static _Thread_local bool muted;

void trace_enable(void) {
    __atomic_store_n(&enabled, true, __ATOMIC_RELAXED);
}

void trace_mute(bool is_muted) {
    muted = is_muted;
}

TraceSpan trace_begin(TraceStage *stage) {
    if (!__atomic_load_n(&enabled, __ATOMIC_RELAXED) || muted) {
        return (TraceSpan){0};
    }
    return (TraceSpan){stage, clock_nanoseconds()};
}

void trace_end(TraceSpan span) {
    static _Thread_local int thread;
    if (!span.stage) {
        return;
    }
    if (thread == 0) {
        thread = gettid();
    }
    int64_t nanoseconds = clock_nanoseconds() - span.start_nanoseconds;
    metric_add(&span.stage->seconds, (double)nanoseconds / 1e9);
    pthread_mutex_lock(&lock);
    kept[record_count++ % KEPT_RECORDS] =
        (TraceRecord){span.stage->name, thread, span.start_nanoseconds, nanoseconds};
    pthread_mutex_unlock(&lock);
}

void trace_visit(void (*visit)(const TraceRecord *record, void *context), void *context) {
    // Visits a copy, so that a slow reader never holds up a tick.
    pthread_mutex_lock(&lock);
    TraceRecord *records = memory_copy(kept, sizeof kept);
    size_t end = record_count;
    pthread_mutex_unlock(&lock);
    for (size_t i = end > KEPT_RECORDS ? end - KEPT_RECORDS : 0; i < end; i++) {
        visit(&records[i % KEPT_RECORDS], context);
    }
    free(records);
}
