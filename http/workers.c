#include "http/workers.h"

#include "http/exchange.h"
#include "http/reply.h"

enum {
    // They mostly wait for the disk or for a world, so there are more of them than a small machine has CPUs.
    MOST_WORKERS = 8
};

static Metric queue_depth = {
    .name = "orrery_http_queue_depth", .help = "Requests waiting for a worker thread", .kind = METRIC_GAUGE};

WorkPool *workers_start(int most_connections) {
    return work_pool_create((WorkPoolOptions){.thread_name = "http-worker",
                                              .most_threads = MOST_WORKERS,
                                              .most_jobs = most_connections + MOST_WORKERS,
                                              .most_long_jobs = MOST_WORKERS / 2,
                                              .waiting = &queue_depth});
}

// Whether the request still needs its reply.
static bool hand_over_body(HttpRequest *request) {
    if (cancel_requested(&request->cancel)) {
        http_reply_problem(request, http_status_of(ERROR_CANCELLED), "the request was cancelled");
        return false;
    }
    HttpReceiver *receiver = request->entry->route->receiver;
    return !receiver || receiver(request, request->entry->context);
}

static void handle_on_worker(void *context) {
    HttpRequest *request = context;
    if (hand_over_body(request)) {
        request->entry->route->handler(request, request->entry->context);
    }
}

static void take_piece_on_worker(void *context) {
    HttpRequest *request = context;
    if (hand_over_body(request)) {
        request->body.size = 0;
        request->wants_next_piece = true;
        request_finish(request);
    }
}

void workers_dispatch_piece(HttpRequest *request, void *context) {
    Error error;
    if (!work_pool_add(context, take_piece_on_worker, request, &error)) {
        http_reply_error(request, &error);
    }
}

void workers_dispatch(HttpRequest *request, void *context) {
    Error error;
    if (!request->entry->route->blocking) {
        request->entry->route->handler(request, request->entry->context);
    } else if (!work_pool_add(context, handle_on_worker, request, &error)) {
        http_reply_error(request, &error);
    }
}
