#include "server/host/work_pool.h"

#include <pthread.h>

#include "base/memory.h"
#include "base/metrics.h"
#include "base/queue.h"
#include "base/thread.h"

enum {
    MOST_WORKERS = 16,
    MOST_WAITING = 4096,
};

typedef struct Work {
    WorkFunction *function;
    void *context;
} Work;

struct WorkPool {
    Queue *queue;
    pthread_mutex_t lock;
    pthread_t threads[MOST_WORKERS];
    int thread_count;
    int unfinished; // waiting or running
    bool stopped;
};

static Metric depth = {.name = "orrery_queue_depth",
                       .help = "Jobs waiting",
                       .kind = METRIC_GAUGE,
                       .labels = "queue=\"workers\""};

static void *run_worker(void *argument) {
    WorkPool *workers = argument;
    for (Work *work; (work = queue_pop(workers->queue));) {
        metric_add(&depth, -1);
        work->function(work->context);
        free(work);
        pthread_mutex_lock(&workers->lock);
        workers->unfinished--;
        pthread_mutex_unlock(&workers->lock);
    }
    return NULL;
}

WorkPool *work_pool_create(void) {
    WorkPool *workers = NEW(WorkPool);
    workers->queue = queue_create(MOST_WAITING);
    pthread_mutex_init(&workers->lock, NULL);
    metric_add(&depth, 0);
    return workers;
}

static bool make_room(WorkPool *workers, Error *error) {
    if (workers->stopped) {
        return error_set(error, ERROR_UNAVAILABLE, "the server is stopping");
    }
    if (workers->unfinished >= MOST_WAITING) {
        return error_set(error, ERROR_BUSY, "%d jobs are waiting for a worker already", MOST_WAITING);
    }
    bool wants_thread = workers->unfinished >= workers->thread_count && workers->thread_count < MOST_WORKERS;
    if (wants_thread &&
        thread_start(&workers->threads[workers->thread_count], "worker", run_worker, workers) == 0) {
        workers->thread_count++;
    }
    return workers->thread_count > 0 || error_set(error, ERROR_BUSY, "cannot start a worker thread");
}

bool work_pool_add(WorkPool *workers, WorkFunction *function, void *context, Error *error) {
    pthread_mutex_lock(&workers->lock);
    bool has_room = make_room(workers, error);
    if (has_room) {
        workers->unfinished++;
        metric_add(&depth, 1);
        ASSERT(queue_try_push(workers->queue, memory_copy(&(Work){function, context}, sizeof(Work))));
    }
    pthread_mutex_unlock(&workers->lock);
    return has_room;
}

void work_pool_stop(WorkPool *workers) {
    pthread_mutex_lock(&workers->lock);
    workers->stopped = true;
    pthread_mutex_unlock(&workers->lock);
    queue_close(workers->queue);
    while (workers->thread_count > 0) {
        pthread_join(workers->threads[--workers->thread_count], NULL);
    }
}

void work_pool_destroy(WorkPool *workers) {
    work_pool_stop(workers);
    queue_destroy(workers->queue);
    pthread_mutex_destroy(&workers->lock);
    free(workers);
}
