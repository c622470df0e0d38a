#include "http/workers.h"

#include <pthread.h>

#include "base/limits.h"
#include "base/metrics.h"
#include "base/queue.h"
#include "base/thread.h"
#include "http/exchange.h"
#include "http/reply.h"

enum {
    // They mostly wait for the disk or for a world, so there are more of them than a small machine has CPUs.
    MAX_WORKERS = 8
};

struct Workers {
    Queue *queue;
    pthread_t threads[MAX_WORKERS];
    int thread_count;
    int unfinished; // requests that are queued or running; atomic
};

static Metric queue_depth = {
    .name = "orrery_http_queue_depth", .help = "Requests waiting for a worker thread", .kind = METRIC_GAUGE};

static void *work(void *context) {
    Workers *workers = context;
    for (HttpRequest *request; (request = queue_pop(workers->queue));) {
        metric_set(&queue_depth, (double)queue_length(workers->queue));
        if (cancel_requested(&request->cancel)) {
            http_reply_problem(request, http_status_of(ERROR_CANCELLED), "the request was cancelled");
        } else {
            request->entry->route->handler(request, request->entry->context);
        }
        __atomic_sub_fetch(&workers->unfinished, 1, __ATOMIC_RELAXED);
    }
    return NULL;
}

Workers *workers_start(void) {
    Workers *workers = NEW(Workers);
    workers->queue = queue_create((size_t)limits.connections);
    return workers;
}

// Threads start when they are first needed, so a server that is only stepped has none.
static bool make_room(Workers *workers) {
    int unfinished = __atomic_load_n(&workers->unfinished, __ATOMIC_RELAXED);
    if (unfinished >= workers->thread_count && workers->thread_count < MAX_WORKERS &&
        thread_start(&workers->threads[workers->thread_count], "http-worker", work, workers) == 0) {
        workers->thread_count++;
    }
    return workers->thread_count > 0;
}

void workers_dispatch(HttpRequest *request, void *context) {
    Workers *workers = context;
    if (!request->entry->route->blocking) {
        request->entry->route->handler(request, request->entry->context);
    } else if (make_room(workers) && queue_try_push(workers->queue, request)) {
        __atomic_add_fetch(&workers->unfinished, 1, __ATOMIC_RELAXED);
        metric_set(&queue_depth, (double)queue_length(workers->queue));
    } else {
        http_reply_error(request, &(Error){ERROR_BUSY, "too many requests are waiting; try again shortly"});
    }
}

void workers_stop(Workers *workers) {
    queue_close(workers->queue);
    for (int i = 0; i < workers->thread_count; i++) {
        pthread_join(workers->threads[i], NULL);
    }
    queue_destroy(workers->queue);
    free(workers);
}
