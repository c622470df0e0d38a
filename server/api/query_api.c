// Rays, shape casts, overlaps and closest points, now or at any tick.
#include "server/api/routes.h"
#include "server/api/world_question.h"
#include "sim/formats/query_json.h"

// More than these would delay a running world's next tick, so they go to a restored copy of it.
enum {
    MOST_RAYS_BETWEEN_TICKS = 2000,
    MOST_SHAPES_BETWEEN_TICKS = 50
};

typedef struct QueryRequest {
    WorldQuestion question;
    const QueryFormat *format;
    Query query;
} QueryRequest;

static const Field moment_fields[] = {MOMENT_FIELDS(0, "Which tick; the world now by default"), {0}};

#define REQUEST_SCHEMA(name)                                                                                 \
    static const Schema name##_request = {#name "_request", moment_fields, sizeof(Moment),                   \
                                          .defaults = &(Moment){.tick = TICK_NOW},                           \
                                          .also = (const Schema *const[]){&name##_format.schema, NULL}}

REQUEST_SCHEMA(raycast);
REQUEST_SCHEMA(shapecast);
REQUEST_SCHEMA(overlap);
REQUEST_SCHEMA(closest);

static bool write_answer(const WorldQuestion *question, const World *world, JsonWriter *json, Error *error) {
    const QueryRequest *asked = (const QueryRequest *)question;
    return asked->format->answer(&asked->query, world, http_cancel(question->request), json, error);
}

// A shape may name a file.
static bool read_query(HttpRequest *request, App *app, HostedWorld *world, QueryRequest *asked) {
    Error error;
    const JsonDocument *document = http_body_json(request, &error);
    AssetLoader loader = {.library = hosted_world_library(world), .files = roots_source(app->roots)};
    SceneReader reader;
    scene_reader_start(&reader, &loader, http_arena(request), &error);
    ARRAY_PUSH(&reader.json.documents, document);
    bool is_read = json_read_part(&reader.json, &asked->format->schema, document->root, &asked->query);
    scene_reader_finish(&reader);
    asset_loader_finish(&loader);
    return is_read || route_fail(request, &error);
}

static void ask(HttpRequest *request, App *app, const Schema *schema, const QueryFormat *format) {
    QueryRequest *asked = arena_allocate(http_arena(request), 1, sizeof *asked);
    asked->format = format;
    HostedWorld *world = route_world(request, app);
    if (world && route_body(request, schema, &asked->question.moment) &&
        read_query(request, app, world, asked)) {
        size_t most = format == &raycast_format ? MOST_RAYS_BETWEEN_TICKS : MOST_SHAPES_BETWEEN_TICKS;
        asked->question.answer = write_answer;
        asked->question.is_slow = asked->query.casts.count > most;
        route_ask_world(request, app, world, &asked->question);
    }
}

static void read_raycast(HttpRequest *request, void *app) {
    ask(request, app, &raycast_request, &raycast_format);
}

static void post_raycast(HttpRequest *request, void *app) {
    route_defer_if_large(request, app, read_raycast);
}

// Building a shape may take long, so these are read on a worker.
#define SHAPE_HANDLER(name)                                                                                  \
    static void read_##name(HttpRequest *request, void *app) {                                               \
        ask(request, app, &name##_request, &name##_format);                                                  \
    }                                                                                                        \
    static void post_##name(HttpRequest *request, void *app) {                                               \
        route_defer(request, app, read_##name, app);                                                         \
    }

SHAPE_HANDLER(shapecast)
SHAPE_HANDLER(overlap)
SHAPE_HANDLER(closest)

static const HttpParameter moment_parameters[] = {TICK_PARAMETER, RUN_PARAMETER, {0}};

#define BALL "\"shape\": {\"type\": \"sphere\", \"radius\": 0.5}"

const HttpRoute query_routes[] = {
    {HTTP_POST, WORLD_ROUTE("/raycast"), post_raycast, "The nearest body along each ray, or all of them",
     .parameters = moment_parameters, .body = &raycast_request,
     .example = "{\"rays\": [{\"from\": [0, 0, 10], \"to\": [0, 0, -10]}]}", .changes_nothing = true},
    {HTTP_POST, WORLD_ROUTE("/shapecast"), post_shapecast, "The first body that each moving shape would meet",
     .parameters = moment_parameters, .body = &shapecast_request,
     .example = "{\"casts\": [{" BALL ", \"from\": [0, 0, 10], \"to\": [0, 0, -10]}]}",
     .changes_nothing = true},
    {HTTP_POST, WORLD_ROUTE("/overlap"), post_overlap, "The bodies that a shape would overlap",
     .parameters = moment_parameters, .body = &overlap_request,
     .example = "{" BALL ", \"position\": [0, 0, 0]}", .changes_nothing = true},
    {HTTP_POST, WORLD_ROUTE("/closest"), post_closest,
     "The closest points of two bodies, or the body nearest to one", .parameters = moment_parameters,
     .body = &closest_request, .example = "{" BALL ", \"position\": [0, 0, 10]}", .changes_nothing = true},
    {0},
};
