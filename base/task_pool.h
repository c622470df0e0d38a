// Splits a loop among threads. The result must not depend on which thread takes which index.
#pragma once

#include <stddef.h>

#include "base/cpu_count.h"

typedef struct TaskPool TaskPool;

// `threads` counts the caller, so 1 starts none. 0 is one for each CPU. Idle threads sleep.
TaskPool *task_pool_create(int threads);
void task_pool_destroy(TaskPool *pool);
// 1 for a NULL pool, and for one that came through fork().
int task_pool_threads(const TaskPool *pool);

// `worker` is below task_pool_threads, and no two calls of one loop share it at a time: it can index
// scratch space. The caller's thread is worker 0.
typedef void TaskFunction(void *context, size_t index, int worker);

// Calls `function` for each index below `count`, and returns when all are done. The caller takes part.
// If `pool` is NULL or busy with another loop, the caller does it all, so this never waits for a stranger.
// The calls are part of the caller's attempt (attempt.h), which may end here.
void task_pool_for(TaskPool *pool, size_t count, TaskFunction *function, void *context);
