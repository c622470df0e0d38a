// Threads for jobs that are slow or that wait. They start as they are needed, so an unused pool has none.
// Jobs start in the order they were added. Thread-safe.
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/metrics.h"

typedef struct WorkPool WorkPool;
typedef void WorkFunction(void *context);

typedef struct WorkPoolOptions {
    const char *thread_name; // as for thread_start
    int most_threads;
    int most_jobs;      // waiting or running
    int most_long_jobs; // see work_pool_may_go_on
    Metric *waiting;    // a gauge, which pools may share
} WorkPoolOptions;

WorkPool *work_pool_create(WorkPoolOptions options);
// Fails, and never calls `function`, if the pool is full (ERROR_BUSY) or has stopped.
bool work_pool_add(WorkPool *pool, WorkFunction *function, void *context, Error *error);
// Refuses further jobs, and returns once those that were accepted are done.
void work_pool_stop(WorkPool *pool);
// Stops it first.
void work_pool_destroy(WorkPool *pool);

// Keeps long jobs from taking every thread. Call it before each of many like steps. A job is long once its
// pace says that it needs over half a second of CPU time. If the pool has its fill of those, this fails with
// ERROR_BUSY, and the job must give up. It never fails on a thread that is not a pool's. `jobs_name` is for
// the message, such as "seeks (--max-long-seeks)".
bool work_pool_may_go_on(int64_t steps_left, const char *jobs_name, Error *error);
