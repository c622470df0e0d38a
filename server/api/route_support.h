// What the routes under /api/worlds/{world} share. Where one of these fails, it has replied with the error.
#pragma once

#include "http/reply.h"
#include "server/app.h"

#define WORLD_ROUTE(rest) "/api/worlds/{world}" rest

// clang-format off
#define RUN_PARAMETER {"run", HTTP_INTEGER, "Which run; the world's current one by default"}
#define TICK_PARAMETER {"tick", HTTP_INTEGER, "Which tick; the world now by default"}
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

// Reads snapshots as hosted_world_read does, for as long as the client waits, and hands them to `handler`,
// which replies. It may run on the HTTP thread.
typedef void SnapshotHandler(HttpRequest *request, const SnapshotAnswer *answer, void *context);
void route_read(HttpRequest *request, HostedWorld *world, SnapshotQuery query, SnapshotHandler *handler,
                void *context);
