#include "server/api/route_support.h"

#include "server/host/status_document.h"
#include "sim/formats/documents.h"

enum {
    LARGE_BODY_BYTES = 32 * 1024,
    USUAL_REPLY_BYTES = 1000,
};

bool route_fail(HttpRequest *request, const Error *error) {
    http_reply_error(request, error);
    return false;
}

void route_fail_for_reply_size(HttpRequest *request) {
    const HttpRoute *route = http_route(request);
    bool is_read = route->method == HTTP_GET || route->changes_nothing;
    Error error;
    error_set(&error, ERROR_MEMORY, "out of memory for the reply%s",
              is_read ? "" : ", though the request was carried out");
    http_reply_error(request, &error);
}

static void release_world(const void *world) {
    hosted_world_release((HostedWorld *)world);
}

HostedWorld *route_world(HttpRequest *request, App *app) {
    Error error;
    HostedWorld *world = host_find_world(app->host, http_path_value(request, "world"), &error);
    if (!world) {
        http_reply_error(request, &error);
        return NULL;
    }
    arena_defer(http_arena(request), release_world, world);
    return world;
}

bool route_run(HttpRequest *request, int64_t *run) {
    Error error;
    *run = 0;
    return http_query_int(request, "run", 1, INT32_MAX, run, &error) || route_fail(request, &error);
}

bool route_moment(HttpRequest *request, Moment *moment) {
    Error error;
    moment->tick = TICK_NOW;
    if (!http_query_int(request, "tick", 0, INT64_MAX, &moment->tick, &error)) {
        return route_fail(request, &error);
    }
    return route_run(request, &moment->run);
}

bool route_body(HttpRequest *request, const Schema *schema, void *target) {
    Error error;
    return http_body_read(request, schema, target, &error) || route_fail(request, &error);
}

void route_add_moment_headers(HttpRequest *request, int64_t run, int64_t tick) {
    http_add_header_text(request, "Orrery-Run", text_from_int(run).text);
    http_add_header_text(request, "Orrery-Tick", text_from_int(tick).text);
}

typedef struct Deferral {
    HttpRequest *request;
    HttpHandler *handler;
    void *context;
} Deferral;

static void run_deferred(void *context) {
    const Deferral *deferral = context;
    if (cancel_requested(http_cancel(deferral->request))) {
        http_reply_problem(deferral->request, 503, "the request was cancelled");
    } else {
        deferral->handler(deferral->request, deferral->context);
    }
}

void route_defer(HttpRequest *request, App *app, HttpHandler *handler, void *context) {
    Deferral *deferral = arena_allocate(http_arena(request), 1, sizeof *deferral);
    *deferral = (Deferral){request, handler, context};
    Error error;
    if (!host_work(app->host, run_deferred, deferral, &error)) {
        http_reply_error(request, &error);
    }
}

void route_defer_if_large(HttpRequest *request, App *app, HttpHandler *handler) {
    if (http_body(request)->size > LARGE_BODY_BYTES) {
        route_defer(request, app, handler, app);
    } else {
        handler(request, app);
    }
}

typedef struct SnapshotRead {
    HttpRequest *request;
    SnapshotHandler *handler;
    void *context;
} SnapshotRead;

static void hand_over(const SnapshotAnswer *answer, const Error *error, void *context) {
    const SnapshotRead *reading = context;
    if (error) {
        http_reply_error(reading->request, error);
    } else {
        reading->handler(reading->request, answer, reading->context);
    }
}

void route_read(HttpRequest *request, HostedWorld *world, SnapshotQuery query, SnapshotHandler *handler,
                void *context) {
    SnapshotRead *reading = arena_allocate(http_arena(request), 1, sizeof *reading);
    *reading = (SnapshotRead){request, handler, context};
    query.cancel = http_cancel(request);
    hosted_world_read(world, &query, hand_over, reading);
}

typedef struct StatusRequest {
    HttpRequest *request;
    HostedWorld *world;
} StatusRequest;

static void reply_with_status(const Outcome *outcome, const Error *error, void *context) {
    const StatusRequest *asked = context;
    if (error) {
        http_reply_error(asked->request, error);
        return;
    }
    JsonReply reply;
    status_document_write(json_reply_begin(&reply), asked->world, outcome->status, outcome->snapshot);
    json_reply_send(&reply, asked->request, 200);
}

void route_order_for_status(HttpRequest *request, HostedWorld *world, Order order) {
    StatusRequest *asked = arena_allocate(http_arena(request), 1, sizeof *asked);
    *asked = (StatusRequest){request, world};
    order.done = reply_with_status;
    order.context = asked;
    hosted_world_order(world, &order);
}

JsonWriter *json_reply_begin(JsonReply *reply) {
    *reply = (JsonReply){.json = {.out = &reply->text, .may_give_up = true}};
    buffer_reserve(&reply->text, USUAL_REPLY_BYTES);
    jw_object(&reply->json, NULL);
    return &reply->json;
}

JsonWriter *json_reply_begin_at(JsonReply *reply, HttpRequest *request, const SnapshotAnswer *answer) {
    route_add_moment_headers(request, answer->run, answer->snapshot->tick);
    JsonWriter *json = json_reply_begin(reply);
    document_write_run(json, answer->run, answer->exact);
    document_write_head(json, answer->snapshot);
    return json;
}

void json_reply_send(JsonReply *reply, HttpRequest *request, int status) {
    jw_end(&reply->json);
    if (reply->json.has_given_up) {
        route_fail_for_reply_size(request);
    } else {
        http_reply(request, status, HTTP_JSON, &reply->text);
    }
}

void json_reply_fail(JsonReply *reply, HttpRequest *request, const Error *error) {
    buffer_free(&reply->text);
    http_reply_error(request, error);
}

void reply_write_warnings(JsonWriter *writer, const TextList *warnings) {
    if (warnings->count == 0) {
        return;
    }
    jw_strings(writer, "warnings", (const char *const *)warnings->items, warnings->count);
}
