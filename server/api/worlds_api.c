// The routes by which worlds and runs begin and end: list, create, delete, fork and reset.
#include "server/api/route_support.h"
#include "server/api/routes.h"
#include "server/app/reloader.h"
#include "server/app/world_loading.h"
#include "server/host/status_document.h"

static void write_status(JsonWriter *json, HostedWorld *world) {
    WorldStatus status;
    const Snapshot *snapshot = hosted_world_latest(world, &status);
    status_document_write(json, world, &status, snapshot);
    snapshot_release(snapshot);
}

static void get_worlds(HttpRequest *request, void *context) {
    const App *app = context;
    WorldList worlds = host_list_worlds(app->host);
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_array(json, "worlds");
    for (size_t i = 0; i < worlds.count; i++) {
        jw_object(json, NULL);
        write_status(json, worlds.items[i]);
        jw_end(json);
    }
    jw_end(json);
    world_list_free(&worlds);
    json_reply_send(&reply, request, 200);
}

static void get_world(HttpRequest *request, void *app) {
    HostedWorld *world = route_world(request, app);
    if (world) {
        JsonReply reply;
        write_status(json_reply_begin(&reply), world);
        json_reply_send(&reply, request, 200);
    }
}

static void delete_world(HttpRequest *request, void *context) {
    const App *app = context;
    Error error;
    if (host_delete_world(app->host, http_path_value(request, "world"), &error) ||
        route_fail(request, &error)) {
        http_reply_empty(request);
    }
}

// Takes over the reference. A NULL world is a failure.
static void reply_with_new_world(HttpRequest *request, HostedWorld *world, const TextList *warnings,
                                 const Error *error) {
    if (!world) {
        http_reply_error(request, error);
        return;
    }
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    write_status(json, world);
    reply_write_warnings(json, warnings);
    hosted_world_release(world);
    json_reply_send(&reply, request, 201);
}

typedef struct CreateRequest {
    const char *name, *file;
    json_t *scene;
    int run;
} CreateRequest;

static const Field creation_fields[] = {
    {"name", FIELD_STRING, offsetof(CreateRequest, name), .help = "Made up if it is left out"},
    {"scene", FIELD_TREE, offsetof(CreateRequest, scene), "A scene, whose files are named as root:path",
     .json_schema = "{\"type\":\"object\"}"},
    {"file", FIELD_STRING, offsetof(CreateRequest, file),
     .help = "A scene, model, robot or recording, as root:path"},
    {"run", FIELD_INT, offsetof(CreateRequest, run),
     "Which run of a recording to show (1); alone, one of the server's own runs", .range = AT_LEAST(1)},
    {0},
};

static bool check_creation(JsonReader *reader, json_t *object, void *target) {
    const CreateRequest *creation = target;
    bool is_of_own_run = creation->run && !creation->scene && !creation->file;
    return is_of_own_run || !creation->scene != !creation->file ||
           json_fail(reader, object, NULL, "give either `scene` or `file`");
}

static const Schema creation_schema = {"world_request", creation_fields, sizeof(CreateRequest),
                                       .finish = check_creation};

static HostedWorld *open_world(HttpRequest *request, App *app, const CreateRequest *creation,
                               TextList *warnings, Error *error) {
    if (!host_has_room_for(app->host, creation->name, error)) {
        return NULL;
    }
    if (creation->file) {
        return open_world_from_root(app, creation->name, creation->file, creation->run, warnings, error);
    }
    if (creation->scene) {
        return open_world_from_json(app, creation->name, http_body_json(request, NULL), creation->scene,
                                    warnings, error);
    }
    return host_show_run(app->host, creation->name, NULL, creation->run, NULL, error);
}

static void create_world(HttpRequest *request, void *context) {
    App *app = context;
    CreateRequest creation;
    if (!route_body(request, &creation_schema, &creation)) {
        return;
    }
    Error error;
    TextList warnings = {0};
    HostedWorld *world = open_world(request, app, &creation, &warnings, &error);
    if (world) {
        log_world_warnings(world, &warnings);
    }
    reply_with_new_world(request, world, &warnings, &error);
    text_list_free(&warnings);
}

static void post_world(HttpRequest *request, void *app) {
    route_defer(request, app, create_world, app);
}

typedef struct BranchRequest {
    const char *name;
    BranchPoint point;
} BranchRequest;

// clang-format off
#define BRANCH_FIELDS(tick_help) \
    MOMENT_FIELDS(offsetof(BranchRequest, point.moment), tick_help), \
    {"replay", FIELD_BOOL, offsetof(BranchRequest, point.replays), .help = "Keep the external commands from that tick on"}, \
    {"seed", FIELD_INT64, offsetof(BranchRequest, point.seed), .help = "Start again from tick 0 with this seed"}
// clang-format on

static bool note_seed(JsonReader *reader, json_t *object, void *target) {
    (void)reader;
    BranchPoint *point = &((BranchRequest *)target)->point;
    point->has_seed = json_is_number(json_object_get(object, "seed"));
    if (point->has_seed && point->moment.tick == TICK_NOW) {
        point->moment.tick = 0;
    }
    return true;
}

static const Field fork_fields[] = {
    {"name", FIELD_STRING, offsetof(BranchRequest, name),
     .help = "Of the new world; made up if it is left out"},
    BRANCH_FIELDS("Where to fork; by default the world now, as commands have left it"),
    {0},
};
static const Schema fork_schema = {"fork_request", fork_fields, sizeof(BranchRequest),
                                   &(BranchRequest){.point.moment.tick = TICK_NOW}, .finish = note_seed};

static const Field reset_fields[] = {BRANCH_FIELDS("Where to go back to (0)"), {0}};
static const Schema reset_schema = {"reset_request", reset_fields, sizeof(BranchRequest),
                                    .finish = note_seed};

static void fork_world(HttpRequest *request, void *context) {
    App *app = context;
    BranchRequest fork;
    HostedWorld *source = route_world(request, app);
    if (!source || !route_body(request, &fork_schema, &fork)) {
        return;
    }
    Error error;
    HostedWorld *world = NULL;
    if (host_has_room_for(app->host, fork.name, &error)) {
        world = host_fork(app->host, fork.name, source, &fork.point, http_cancel(request), &error);
    }
    reply_with_new_world(request, world, &(TextList){0}, &error);
}

static void post_fork(HttpRequest *request, void *app) {
    route_defer(request, app, fork_world, app);
}

static void reset_world(HttpRequest *request, void *context) {
    App *app = context;
    BranchRequest reset;
    HostedWorld *world = route_world(request, app);
    if (!world || !route_body(request, &reset_schema, &reset)) {
        return;
    }
    Error error;
    reset.point.is_for_reset = true;
    Branch *branch = branch_from_world(world, &reset.point, http_cancel(request), &error);
    if (!branch) {
        http_reply_error(request, &error);
        return;
    }
    bool keeps_saved_files = !reset.point.replays && reset.point.moment.run == 0;
    const CommandBatch *reloads = keeps_saved_files ? reloader_reloads(app->reloader, world) : NULL;
    route_order_for_status(request, world, (Order){ORDER_RESET, reloads, .branch = branch});
    batch_release(reloads);
}

static void post_reset(HttpRequest *request, void *app) {
    route_defer(request, app, reset_world, app);
}

const HttpRoute world_routes[] = {
    {HTTP_GET, "/api/worlds", get_worlds, .summary = "The status of every world"},
    {HTTP_POST, "/api/worlds", post_world, "Create a paused world from a scene or a file",
     .body = &creation_schema,
     .example = "{\"name\": \"trial\", \"scene\": {\"bodies\": [{\"shape\": {\"type\": \"plane\"}}]}}"},
    {HTTP_GET, WORLD_ROUTE(""), get_world, .summary = "A world's run, tick and pace"},
    {HTTP_DELETE, WORLD_ROUTE(""), delete_world, .summary = "Remove a world; its runs stay in the recording"},
    {HTTP_POST, WORLD_ROUTE("/fork"), post_fork, "Make a new, paused world from any tick",
     .body = &fork_schema, .example = "{\"name\": \"what-if\", \"tick\": 0}"},
    {HTTP_POST, WORLD_ROUTE("/reset"), post_reset, "Go back to a tick, paused, as a new run",
     .body = &reset_schema, .example = "{\"tick\": 0}"},
    {0},
};
