// Threads for slow work: loading, seeking and writing large documents. They start as they are needed, so that
// one long job does not hold up the rest. Thread-safe.
#pragma once

#include "base/error.h"

typedef struct WorkPool WorkPool;
typedef void WorkFunction(void *context);

WorkPool *work_pool_create(void);
// Fails, and never calls `function`, if the queue is full or the workers have stopped.
bool work_pool_add(WorkPool *workers, WorkFunction *function, void *context, Error *error);
// Refuses further work, and returns once what was accepted is done.
void work_pool_stop(WorkPool *workers);
void work_pool_destroy(WorkPool *workers);
