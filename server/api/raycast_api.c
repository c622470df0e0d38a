// Rays into a world, now or at any tick.
#include "server/api/routes.h"
#include "server/api/world_question.h"

enum {
    // More than these would delay a running world's next tick, so they go to a restored copy of it.
    MOST_RAYS_BETWEEN_TICKS = 500
};

typedef struct RayEnds {
    Vec3 from, to;
} RayEnds;

typedef struct Raycast {
    WorldQuestion question;
    List rays;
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
    MOMENT_FIELDS(offsetof(Raycast, question.moment), "Which tick; the world now by default"),
    {0},
};
static const Schema raycast_schema = {"raycast_request", raycast_fields, sizeof(Raycast),
                                      .defaults = &(Raycast){.question.moment.tick = TICK_NOW}};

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

static bool write_hits(const WorldQuestion *question, const World *world, JsonWriter *json, Error *error) {
    (void)error;
    const Raycast *cast = (const Raycast *)question;
    jw_array(json, "hits");
    const RayEnds *rays = cast->rays.items;
    for (size_t i = 0; i < cast->rays.count && !cancel_requested(http_cancel(question->request)); i++) {
        write_hit(json, world, &rays[i]);
    }
    jw_end(json);
    return true;
}

static void read_raycast(HttpRequest *request, void *app) {
    Raycast *cast = arena_allocate(http_arena(request), 1, sizeof *cast);
    HostedWorld *world = route_world(request, app);
    if (world && route_body(request, &raycast_schema, cast)) {
        cast->question.answer = write_hits;
        cast->question.is_slow = cast->rays.count > MOST_RAYS_BETWEEN_TICKS;
        route_ask_world(request, app, world, &cast->question);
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
