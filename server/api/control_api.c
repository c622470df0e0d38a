// The routes that drive a world: step, commands, pause, resume and flush.
#include "server/api/batch_request.h"
#include "server/api/observations.h"
#include "server/api/routes.h"

// A step, or commands alone.
typedef struct ControlRequest {
    OrderKind kind;
    int64_t ticks, expect_tick, expect_run;
    json_t *commands;
    bool undoable;
    Observer observer;

    HttpRequest *request;
    const TextList *warnings;
} ControlRequest;

// clang-format off
#define COMMANDS_FIELD(is_required) \
    {"commands", FIELD_TREE, offsetof(ControlRequest, commands), "Applied together or not at all", .required = is_required, \
     .schema = &command_schema, .json_schema = "{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/command\"}}"}
#define EXPECTATION_FIELDS \
    {"expect_tick", FIELD_INT64, offsetof(ControlRequest, expect_tick), "A 409 unless the world is at this tick", \
     .range = AT_LEAST(0)}, \
    {"expect_run", FIELD_INT64, offsetof(ControlRequest, expect_run), "A 409 unless the world is in this run", \
     .range = AT_LEAST(1)}
// clang-format on

static const Field step_fields[] = {
    {"ticks", FIELD_INT64, offsetof(ControlRequest, ticks), "How many steps to take",
     .range = BETWEEN(0, 1e9)},
    EXPECTATION_FIELDS,
    COMMANDS_FIELD(false),
    {"observe", FIELD_STRINGS, offsetof(ControlRequest, observer.names), "What to add to the reply",
     .choices = observation_names},
    {"only", FIELD_STRINGS, offsetof(ControlRequest, observer.only),
     .help = "Observe only these names, in which * and ? are wild"},
    {0},
};
const Schema step_schema = {"step_request", step_fields, sizeof(ControlRequest),
                            .defaults = &(ControlRequest){ORDER_STEP, .ticks = 1, .expect_tick = -1}};

static const Field commands_fields[] = {
    COMMANDS_FIELD(true), EXPECTATION_FIELDS, UNDOABLE_FIELD(offsetof(ControlRequest, undoable)), {0}};
static const Schema commands_schema = {"commands_request", commands_fields, sizeof(ControlRequest),
                                       .defaults = &(ControlRequest){ORDER_APPLY, .expect_tick = -1}};

static void note_tick(const World *world, void *context) {
    observer_note_tick(&((ControlRequest *)context)->observer, world);
}

static void reply_with_outcome(const Outcome *outcome, const Error *error, void *context) {
    ControlRequest *control = context;
    if (error) {
        observer_free(&control->observer);
        http_reply_error(control->request, error);
        return;
    }
    JsonReply reply;
    SnapshotAnswer answer = {outcome->status->run, .exact = outcome->status->exact,
                             .snapshot = outcome->snapshot};
    JsonWriter *json = json_reply_begin_at(&reply, control->request, &answer);
    observer_write(&control->observer, json, outcome);
    observer_free(&control->observer);
    if (outcome->undo) {
        jw_tree(json, "undo", outcome->undo);
    }
    if (control->warnings) {
        reply_write_warnings(json, control->warnings);
    }
    json_reply_send(&reply, control->request, 200);
}

static void prepare_next_step(const void *world) {
    hosted_world_prepare_step((HostedWorld *)world);
}

static void order_control(ControlRequest *control, HostedWorld *world, const CommandBatch *batch) {
    if (control->kind == ORDER_STEP) {
        // A request's arena goes once its reply has been sent.
        arena_defer(http_arena(control->request), prepare_next_step, world);
    }
    bool notes_ticks = observer_start(&control->observer);
    hosted_world_order(world, &(Order){.kind = control->kind,
                                       .batch = batch,
                                       .undoable = control->undoable,
                                       .ticks = control->ticks,
                                       .expects_tick = control->expect_tick >= 0,
                                       .expected_tick = control->expect_tick,
                                       .expected_run = control->expect_run,
                                       .cancel = http_cancel(control->request),
                                       .after_tick = notes_ticks ? note_tick : NULL,
                                       .done = reply_with_outcome,
                                       .context = control});
}

static void order_with_batch(HttpRequest *request, const BatchRequest *read) {
    (void)request;
    ControlRequest *control = read->context;
    control->warnings = &read->warnings;
    order_control(control, read->world, read->batch);
}

static void read_control(HttpRequest *request, void *app) {
    ControlRequest *control = arena_allocate(http_arena(request), 1, sizeof *control);
    HostedWorld *world = route_world(request, app);
    if (!world || !route_body(request, http_route(request)->body, control)) {
        return;
    }
    control->request = request;
    if (!control->commands) {
        order_control(control, world, NULL);
        return;
    }
    route_read_batch(request, (BatchRequest){app, world, http_body_json(request, NULL), control->commands,
                                             order_with_batch, .context = control});
}

static void post_control(HttpRequest *request, void *app) {
    route_defer_if_large(request, app, read_control);
}

static const Field resume_fields[] = {
    {"speed", FIELD_FLOAT, 0, "Simulated seconds a second; 0 is as fast as it can", .range = BETWEEN(0, 1e6)},
    {0},
};

static bool check_speed(JsonReader *reader, json_t *object, void *target) {
    float speed = *(float *)target;
    return speed == 0 || speed >= 1e-4F ||
           json_fail(reader, object, "speed", "must be 0, or at least 0.0001");
}

static const Schema resume_schema = {"resume_request", resume_fields, sizeof(float), &(float){1},
                                     .finish = check_speed};
static const Schema empty_schema = {"empty_request", (const Field[]){{0}}, .size = 1};

static void post_pause(HttpRequest *request, void *app) {
    char nothing;
    HostedWorld *world = route_world(request, app);
    if (world && route_body(request, &empty_schema, &nothing)) {
        route_order_for_status(request, world, (Order){.kind = ORDER_PAUSE});
    }
}

static void post_resume(HttpRequest *request, void *app) {
    float speed;
    HostedWorld *world = route_world(request, app);
    if (world && route_body(request, &resume_schema, &speed)) {
        route_order_for_status(request, world, (Order){ORDER_RESUME, .speed = speed});
    }
}

static void flush_history(HttpRequest *request, void *app) {
    char nothing;
    HostedWorld *world = route_world(request, app);
    if (!world || !route_body(request, &empty_schema, &nothing)) {
        return;
    }
    WorldStatus status = hosted_world_status(world);
    Error error;
    if (!history_flush(hosted_world_history(world), &error)) {
        http_reply_error(request, &error);
        return;
    }
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_int(json, "run", status.run);
    jw_int(json, "tick", status.tick);
    json_reply_send(&reply, request, 200);
}

static void post_flush(HttpRequest *request, void *app) {
    route_defer(request, app, flush_history, app);
}

const HttpRoute control_routes[] = {
    {HTTP_POST, WORLD_ROUTE("/step"), post_control,
     "Apply commands, step a paused world and observe it, all at once", .body = &step_schema,
     .example = "{\"ticks\": 60, \"observe\": [\"bodies\"]}"},
    {HTTP_POST, WORLD_ROUTE("/commands"), post_control, "Apply commands at the next tick boundary",
     .body = &commands_schema,
     .example = "{\"commands\": [{\"op\": \"gravity\", \"gravity\": [0, 0, -1.62]}]}"},
    {HTTP_POST, WORLD_ROUTE("/pause"), post_pause, "Stop time, and end a long step", .body = &empty_schema,
     .example = "{}"},
    {HTTP_POST, WORLD_ROUTE("/resume"), post_resume, "Let time run", .body = &resume_schema,
     .example = "{\"speed\": 1}"},
    {HTTP_POST, WORLD_ROUTE("/flush"), post_flush, "Return once all that was acknowledged is on disk",
     .body = &empty_schema, .example = "{}", .changes_nothing = true},
    {0},
};
