// What the routes under /api/worlds/{world} share. Where one of these fails, it has replied with the error.
#pragma once

#include "http/reply.h"
#include "server/app/app.h"
#include "server/host/state_document.h"

#define WORLD_ROUTE(rest) "/api/worlds/{world}" rest

// clang-format off
#define RUN_PARAMETER {"run", HTTP_INTEGER, "Which run; the world's current one by default"}
#define TICK_PARAMETER {"tick", HTTP_INTEGER, "Which tick; the world now by default"}
// For the Moment at `offset` in a request's body.
#define MOMENT_FIELDS(offset, tick_help) \
    {"tick", FIELD_INT64, (offset) + offsetof(Moment, tick), tick_help, .range = AT_LEAST(0)}, \
    {"run", FIELD_INT64, (offset) + offsetof(Moment, run), "Which run; the world's current one by default", \
     .range = BETWEEN(1, INT32_MAX)}
#define UNDOABLE_FIELD(offset) \
    {"undoable", FIELD_BOOL, offset, .help = "Answer with `undo` too: the commands that would take these back"}
// clang-format on

// The world that the path names, or NULL. The request holds the reference.
HostedWorld *route_world(HttpRequest *request, App *app);

// These read the query. `run` is 0 if it is absent.
bool route_run(HttpRequest *request, int64_t *run);
bool route_moment(HttpRequest *request, Moment *moment);

// Adds Orrery-Run and Orrery-Tick to the coming reply.
void route_add_moment_headers(HttpRequest *request, int64_t run, int64_t tick);

// Calls `handler` on a worker, unless the client has gone by then. It replies as any handler does.
void route_defer(HttpRequest *request, App *app, HttpHandler *handler, void *context);

// Calls `handler` with the app: at once, or on a worker if the body would take the HTTP thread too long to
// parse.
void route_defer_if_large(HttpRequest *request, App *app, HttpHandler *handler);

// Reads snapshots as hosted_world_read does, for as long as the client waits, and hands them to `handler`,
// which replies. It may run on the HTTP thread, unless the query is `on_worker`.
typedef void SnapshotHandler(HttpRequest *request, const SnapshotAnswer *answer, void *context);
void route_read(HttpRequest *request, HostedWorld *world, SnapshotQuery query, SnapshotHandler *handler,
                void *context);

// Gives an order, whose `done` this sets, and replies with the world's status after it.
void route_order_for_status(HttpRequest *request, HostedWorld *world, Order order);

// Replies with the error, and returns false.
bool route_fail(HttpRequest *request, const Error *error);
// Replies that memory ran out once the work was done.
void route_fail_for_reply_size(HttpRequest *request);
// Reads the request's JSON, as http_body_read does.
bool route_body(HttpRequest *request, const Schema *schema, void *target);

// A JSON object in the making, for a reply. It must not be moved once begun.
typedef struct JsonReply {
    Buffer text;
    JsonWriter json;
} JsonReply;

JsonWriter *json_reply_begin(JsonReply *reply);
// Begins with the run, tick, time and hash of what was read, and adds the headers that say so.
JsonWriter *json_reply_begin_at(JsonReply *reply, HttpRequest *request, const SnapshotAnswer *answer);
// Replies with a 503 instead if the object did not fit in memory.
void json_reply_send(JsonReply *reply, HttpRequest *request, int status);
// Replies with the error instead.
void json_reply_fail(JsonReply *reply, HttpRequest *request, const Error *error);

// "warnings", if there are any.
void reply_write_warnings(JsonWriter *writer, const TextList *warnings);
