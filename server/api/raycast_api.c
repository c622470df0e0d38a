// Rays into a world, now or at any tick.
#include "replay/history_cursor.h"
#include "server/api/route_support.h"
#include "server/api/routes.h"
#include "server/host/state_document.h"
#include "sim/formats/documents.h"

enum {
    // More than these would delay a running world's next tick, so they go to a restored copy of it.
    MOST_RAYS_BETWEEN_TICKS = 500
};

typedef struct RayEnds {
    Vec3 from, to;
} RayEnds;

typedef struct Raycast {
    List rays;
    Moment moment;
    HttpRequest *request;
    App *app;
    HostedWorld *world;
} Raycast;

static const Field ray_fields[] = {
    VEC3_FIELD("from", offsetof(RayEnds, from), true, "Where it starts"),
    VEC3_FIELD("to", offsetof(RayEnds, to), true, "Where it ends"),
    {0},
};
static const Schema ray_schema = {"ray", ray_fields, .size = sizeof(RayEnds)};

static const Field raycast_fields[] = {
    {"rays", FIELD_LIST, offsetof(Raycast, rays), "Each gives the nearest body, or null", .required = true,
     .schema = &ray_schema},
    MOMENT_FIELDS(offsetof(Raycast, moment), "Which tick; the world now by default"),
    {0},
};
static const Schema raycast_schema = {"raycast_request", raycast_fields, sizeof(Raycast),
                                      .defaults = &(Raycast){.moment.tick = TICK_NOW}};

static void write_hit(JsonWriter *json, const World *world, const RayEnds *ray) {
    RayHit hit;
    if (!world_raycast(world, ray->from, ray->to, &hit)) {
        jw_null(json, NULL);
        return;
    }
    jw_object(json, NULL);
    jw_string(json, "body", hit.body->name);
    jw_int(json, "id", hit.body->id);
    jw_floats(json, "point", &hit.point.x, 3);
    jw_floats(json, "normal", &hit.normal.x, 3);
    jw_float(json, "fraction", hit.fraction);
    jw_end(json);
}

static void write_hits(JsonReply *reply, const Raycast *cast, int64_t run, bool exact, const World *world) {
    JsonWriter *json = json_reply_begin(reply);
    document_write_run(json, run, exact);
    jw_int(json, "tick", world_tick(world));
    jw_array(json, "hits");
    const RayEnds *rays = cast->rays.items;
    for (size_t i = 0; i < cast->rays.count && !cancel_requested(http_cancel(cast->request)); i++) {
        write_hit(json, world, &rays[i]);
    }
    jw_end(json);
    route_add_moment_headers(cast->request, run, world_tick(world));
}

static void cast_into_past(HttpRequest *request, void *context) {
    Raycast *cast = context;
    RunInfo run;
    Error error;
    Moment located = cast->moment;
    if (!hosted_world_locate(cast->world, &located, &run, &error)) {
        http_reply_error(request, &error);
        return;
    }
    HistoryCursor *cursor =
        history_borrow_cursor(hosted_world_history(cast->world), run.run, cast->moment.tick);
    const World *world =
        history_cursor_world(cursor, run.run, cast->moment.tick, http_cancel(request), &error);
    if (!world) {
        history_return_cursor(cursor);
        http_reply_error(request, &error);
        return;
    }
    JsonReply reply;
    write_hits(&reply, cast, run.run, run.exact, world);
    history_return_cursor(cursor);
    json_reply_send(&reply, request, 200);
}

static void cast_into_present(const Outcome *outcome, const Error *error, void *context) {
    Raycast *cast = context;
    if (error) {
        http_reply_error(cast->request, error);
        return;
    }
    if (moment_is_present(cast->moment, outcome->status, outcome->snapshot)) {
        bool would_delay = outcome->status->running && cast->rays.count > MOST_RAYS_BETWEEN_TICKS;
        if (!would_delay || !outcome->snapshot->has_hash) {
            JsonReply reply;
            write_hits(&reply, cast, outcome->status->run, outcome->status->exact, outcome->live->world);
            json_reply_send(&reply, cast->request, 200);
            return;
        }
        cast->moment = (Moment){outcome->status->run, outcome->status->tick};
    }
    route_defer(cast->request, cast->app, cast_into_past, cast);
}

static void read_raycast(HttpRequest *request, void *app) {
    Raycast *cast = arena_allocate(http_arena(request), 1, sizeof *cast);
    Moment in_query;
    HostedWorld *world = route_world(request, app);
    if (!world || !route_moment(request, &in_query) || !route_body(request, &raycast_schema, cast)) {
        return;
    }
    cast->moment.run = cast->moment.run ? cast->moment.run : in_query.run;
    cast->moment.tick = cast->moment.tick != TICK_NOW ? cast->moment.tick : in_query.tick;
    cast->request = request;
    cast->app = app;
    cast->world = world;
    if (hosted_world_status(world).recorded) {
        route_defer(request, app, cast_into_past, cast);
    } else {
        hosted_world_order(world, &(Order){ORDER_LOOK, .done = cast_into_present, .context = cast});
    }
}

static void post_raycast(HttpRequest *request, void *app) {
    route_defer_if_large(request, app, read_raycast);
}

static const HttpParameter raycast_parameters[] = {TICK_PARAMETER, RUN_PARAMETER, {0}};

const HttpRoute raycast_routes[] = {
    {HTTP_POST, WORLD_ROUTE("/raycast"), post_raycast, "The nearest body along each ray",
     .parameters = raycast_parameters, .body = &raycast_schema,
     .example = "{\"rays\": [{\"from\": [0, 0, 10], \"to\": [0, 0, -10]}]}", .changes_nothing = true},
    {0},
};
