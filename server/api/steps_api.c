// A step of many worlds in one request. Each goes through the route for one world, and all are under way at
// once.
#include "http/fetch.h"
#include "http/url.h"
#include "server/api/route_support.h"
#include "server/api/routes.h"

typedef struct Steps {
    json_t *worlds;
    List parts; // of WorldStep
} Steps;

typedef struct WorldStep {
    const char *world;
    json_t *step;
    HttpRequest *call; // NULL if it could not begin
} WorldStep;

static bool check_step(JsonReader *reader, json_t *step) {
    return json_read(reader, &step_schema, step, arena_allocate(reader->arena, 1, step_schema.size));
}

// `shared` has the keys that the request gives to every world.
static bool read_part(JsonReader *reader, json_t *entry, json_t *shared, WorldStep *part) {
    part->world = json_is_string(entry) ? json_string_value(entry) : json_member_text(entry, "name");
    if (!part->world || !*part->world) {
        return json_fail(reader, entry, NULL, "expected a world's name, or an object with its `name`");
    }
    part->step = json_adopt(reader->arena, json_copy(shared));
    if (json_is_object(entry)) {
        json_object_update(part->step, entry);
        json_object_del(part->step, "name");
    }
    return check_step(reader, part->step) || error_prefix(reader->error, "world \"%s\"", part->world);
}

static bool read_parts(JsonReader *reader, json_t *object, void *target) {
    Steps *steps = target;
    if (!json_is_array(steps->worlds)) {
        return json_fail(reader, object, "worlds", "expected a list");
    }
    json_t *shared = json_adopt(reader->arena, schema_pick(&step_schema, object));
    json_t *seen = json_adopt(reader->arena, json_object());
    size_t count = json_array_size(steps->worlds);
    WorldStep *parts = arena_allocate(reader->arena, count, sizeof *parts);
    steps->parts = (List){parts, count};
    for (size_t i = 0; i < count; i++) {
        json_t *entry = json_array_get(steps->worlds, i);
        if (!read_part(reader, entry, shared, &parts[i])) {
            return false;
        }
        if (json_has(seen, parts[i].world)) {
            return json_fail(reader, entry, NULL, "\"%s\" is named twice", parts[i].world);
        }
        json_object_set(seen, parts[i].world, entry);
    }
    return true;
}

static const Field steps_fields[] = {
    {"worlds", FIELD_TREE, offsetof(Steps, worlds),
     "Names, or objects with a `name` and any keys of a step, which replace those given here for all",
     .required = true, .json_schema = "{\"type\":\"array\",\"items\":{\"type\":[\"string\",\"object\"]}}"},
    {0},
};
static const Schema steps_schema = {"steps_request", steps_fields, sizeof(Steps), .finish = read_parts,
                                    .also = (const Schema *const[]){&step_schema, NULL}};

static bool check_worlds_exist(HttpRequest *request, App *app, List parts) {
    for (size_t i = 0; i < parts.count; i++) {
        Error error;
        HostedWorld *world = host_find_world(app->host, ((const WorldStep *)parts.items)[i].world, &error);
        hosted_world_release(world);
        if (!world) {
            return route_fail(request, &error);
        }
    }
    return true;
}

static void begin_part(const App *app, WorldStep *part) {
    Buffer target = {0};
    url_format(&target, "/api/worlds/%s/step", part->world);
    char *body = json_tree_text(part->step);
    part->call = http_call_begin(&app->router, &(HttpCall){"POST", target.data, body, strlen(body)}, NULL);
    free(body);
    buffer_free(&target);
}

static void end_part(HttpRequest *request, const WorldStep *part, JsonWriter *json) {
    Error error = {ERROR_NOT_FOUND, "no route reaches a world of this name"};
    Buffer reply = {0};
    if (part->call && http_call_end(part->call, http_is_still_wanted, request, &reply, &error)) {
        jw_raw(json, NULL, reply.data, reply.size);
    } else {
        jw_object(json, NULL);
        jw_int(json, "status", http_status_of(error.kind));
        jw_string(json, "error", error.message);
        jw_end(json);
    }
    buffer_free(&reply);
}

static void post_steps(HttpRequest *request, void *app) {
    Steps steps;
    if (!route_body(request, &steps_schema, &steps) || !check_worlds_exist(request, app, steps.parts)) {
        return;
    }
    WorldStep *parts = steps.parts.items;
    for (size_t i = 0; i < steps.parts.count; i++) {
        begin_part(app, &parts[i]);
    }
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_array(json, "worlds");
    for (size_t i = 0; i < steps.parts.count; i++) {
        end_part(request, &parts[i], json);
    }
    jw_end(json);
    json_reply_send(&reply, request, 200);
}

const HttpRoute steps_routes[] = {
    {HTTP_POST, "/api/step", post_steps, "Step many paused worlds at once, each as its own `step` would",
     .body = &steps_schema, .example = "{\"worlds\": [\"main\"], \"ticks\": 5, \"observe\": [\"joints\"]}",
     .blocking = true},
    {0},
};
