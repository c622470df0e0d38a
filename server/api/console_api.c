// The routes of the console. All of it runs on workers, which may wait for the world.
#include <inttypes.h>

#include "replay/history_cursor.h"
#include "server/api/batch_request.h"
#include "server/api/routes.h"
#include "server/app/reloader.h"
#include "sim/features/rules/console.h"

// Lives in the request's arena.
typedef struct ConsoleRequest {
    const char *text;
    Moment moment;
    bool undoable;
    int64_t tick_read; // of the world that the line was read in
    ConsoleLine line;
    HttpRequest *request;
    App *app;
    HostedWorld *world;
} ConsoleRequest;

static void free_exchange(const void *console) {
    console_line_free(&((ConsoleRequest *)console)->line);
}

// `undo` may be NULL.
static void reply_with_output(ConsoleRequest *console, const WorldStatus *status, json_t *undo) {
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_string(json, "output", buffer_text(&console->line.output));
    jw_int(json, "run", status->run);
    jw_int(json, "tick", status->tick);
    if (undo) {
        jw_tree(json, "undo", undo);
    }
    json_reply_send(&reply, console->request, 200);
}

static void describe_status(const WorldStatus *status, Buffer *out) {
    buffer_printf(out, "run %" PRId64 ", tick %" PRId64 ", ", status->run, status->tick);
    if (status->running && status->speed == 0) {
        buffer_append_text(out, "running as fast as it can");
    } else if (status->running) {
        buffer_printf(out, "running at speed %g", status->speed);
    } else {
        buffer_append_text(out, status->recorded ? "recorded" : "paused");
    }
    buffer_printf(out, "%s%s", status->problem[0] ? ": " : "", status->problem);
}

static void reply_to_order(const Outcome *outcome, const Error *error, void *context) {
    ConsoleRequest *console = context;
    if (error) {
        http_reply_error(console->request, error);
        return;
    }
    size_t count = json_array_size(console->line.commands);
    if (console->line.wish == CONSOLE_APPLY) {
        buffer_printf(&console->line.output, "%zu command%s at tick %" PRId64, count, count == 1 ? "" : "s",
                      outcome->status->tick);
    } else {
        describe_status(outcome->status, &console->line.output);
    }
    reply_with_output(console, outcome->status, outcome->undo);
}

static void give_order(ConsoleRequest *console, Order order) {
    order.cancel = http_cancel(console->request);
    order.expected_run = console->moment.run;
    order.done = reply_to_order;
    order.context = console;
    hosted_world_order(console->world, &order);
}

static void apply_batch(HttpRequest *request, const BatchRequest *read) {
    (void)request;
    ConsoleRequest *console = read->context;
    for (size_t i = 0; i < read->warnings.count; i++) {
        buffer_printf(&console->line.output, "warning: %s\n", read->warnings.items[i]);
    }
    give_order(console, (Order){ORDER_APPLY, read->batch, .undoable = console->undoable});
}

static bool reset(ConsoleRequest *console, Error *error) {
    Branch *branch = branch_from_world(
        console->world, &(BranchPoint){.moment.tick = console->line.ticks, .is_for_reset = true},
        http_cancel(console->request), error);
    if (!branch) {
        return false;
    }
    const CommandBatch *reloads = reloader_reloads(console->app->reloader, console->world);
    give_order(console, (Order){ORDER_RESET, reloads, .branch = branch});
    batch_release(reloads);
    return true;
}

static bool fork_world(ConsoleRequest *console, Error *error) {
    const ConsoleLine *line = &console->line;
    Host *host = console->app->host;
    BranchPoint point = {
        .moment = {console->moment.run, line->ticks < 0 ? console->moment.tick : line->ticks}};
    HostedWorld *fork =
        host_has_room_for(host, line->name, error)
            ? host_fork(host, line->name, console->world, &point, http_cancel(console->request), error)
            : NULL;
    if (!fork) {
        return false;
    }
    WorldStatus status = hosted_world_status(fork);
    buffer_printf(&console->line.output, "the world \"%s\": ", line->name);
    describe_status(&status, &console->line.output);
    hosted_world_release(fork);
    return true;
}

static bool is_of_past(const ConsoleRequest *console, const WorldStatus *status) {
    return console->moment.tick != TICK_NOW || (console->moment.run && console->moment.run != status->run);
}

static bool check_allowed(const ConsoleRequest *console, const WorldStatus *status, Error *error) {
    ConsoleWish wish = console->line.wish;
    if (wish == CONSOLE_ANSWERED || wish == CONSOLE_STATUS) {
        return true;
    }
    if (http_is_read_only(console->request)) {
        return error_set(error, ERROR_FORBIDDEN,
                         "this server is read-only, so its console only answers queries");
    }
    if (wish == CONSOLE_FORK || !(status->recorded || is_of_past(console, status))) {
        return true;
    }
    if (status->captured) {
        return error_set(error, ERROR_CONFLICT, "a capture cannot be changed: another engine simulates it");
    }
    return error_set(error, ERROR_CONFLICT,
                     "%s cannot be changed: \"fork NAME\" makes a world that goes on from here",
                     status->recorded ? "a recording" : "the past");
}

// If this fails, the request still needs its reply.
static bool carry_out(ConsoleRequest *console, Error *error) {
    static const OrderKind kinds[] = {
        [CONSOLE_STEP] = ORDER_STEP, [CONSOLE_PAUSE] = ORDER_PAUSE, [CONSOLE_RESUME] = ORDER_RESUME};
    ConsoleLine *line = &console->line;
    WorldStatus status = hosted_world_status(console->world);
    if (!check_allowed(console, &status, error)) {
        return false;
    }
    if (is_of_past(console, &status)) {
        status = (WorldStatus){console->moment.run ? console->moment.run : status.run, console->tick_read,
                               .recorded = true};
    }
    switch (line->wish) {
    case CONSOLE_APPLY:
        route_read_batch(console->request, (BatchRequest){console->app, console->world, NULL, line->commands,
                                                          apply_batch, .context = console});
        return true;
    case CONSOLE_STEP:
    case CONSOLE_PAUSE:
    case CONSOLE_RESUME:
        give_order(console, (Order){kinds[line->wish], .ticks = line->ticks, .speed = line->speed});
        return true;
    case CONSOLE_RESET:
        return reset(console, error);
    case CONSOLE_FORK:
        if (!fork_world(console, error)) {
            return false;
        }
        break;
    case CONSOLE_STATUS:
        describe_status(&status, &line->output);
        break;
    case CONSOLE_ANSWERED:
        break;
    }
    reply_with_output(console, &status, NULL);
    return true;
}

static bool read_line_in(const World *world, ConsoleRequest *console, Error *error) {
    console->tick_read = world_tick(world);
    return console_read_line(console->text, world, &console->line, error);
}

typedef struct LiveReading {
    ConsoleRequest *console;
    Error *error;
    bool is_done, succeeded;
} LiveReading;

static void read_line_if_present(const Outcome *outcome, const Error *error, void *context) {
    LiveReading *reading = context;
    if (!error && moment_is_present(reading->console->moment, outcome->status, outcome->snapshot)) {
        reading->is_done = true;
        reading->succeeded = read_line_in(outcome->live->world, reading->console, reading->error);
    }
}

static bool read_line_in_past(ConsoleRequest *console, Error *error) {
    RunInfo run;
    Moment located = console->moment;
    if (!hosted_world_locate(console->world, &located, &run, error)) {
        return false;
    }
    int64_t tick = console->moment.tick;
    HistoryCursor *cursor = history_borrow_cursor(hosted_world_history(console->world), run.run, tick);
    const World *past = history_cursor_world(cursor, run.run, tick, http_cancel(console->request), error);
    bool succeeded = past && read_line_in(past, console, error);
    history_return_cursor(cursor);
    return succeeded;
}

// Reads it in the live world, between two ticks, or else in a restored copy.
static bool read_line(ConsoleRequest *console, Error *error) {
    LiveReading reading = {console, error};
    Order look = {ORDER_LOOK, .done = read_line_if_present, .context = &reading};
    if (!hosted_world_status(console->world).recorded &&
        !hosted_world_order_and_wait(console->world, &look, error)) {
        return false;
    }
    return reading.is_done ? reading.succeeded : read_line_in_past(console, error);
}

static const Field console_fields[] = {
    {"line", FIELD_STRING, offsetof(ConsoleRequest, text), "A command, a query or \"help\"",
     .required = true},
    UNDOABLE_FIELD(offsetof(ConsoleRequest, undoable)),
    MOMENT_FIELDS(offsetof(ConsoleRequest, moment),
                  "The tick to answer for; with one, nothing can be changed"),
    {0},
};
static const Schema console_schema = {"console_request", console_fields, sizeof(ConsoleRequest),
                                      &(ConsoleRequest){.moment.tick = TICK_NOW}};

static void answer_line(HttpRequest *request, void *app) {
    ConsoleRequest *console = arena_allocate(http_arena(request), 1, sizeof *console);
    HostedWorld *world = route_world(request, app);
    if (!world || !route_body(request, &console_schema, console)) {
        return;
    }
    *console = (ConsoleRequest){console->text,      console->moment, console->undoable,
                                .request = request, .app = app,      .world = world};
    arena_defer(http_arena(request), free_exchange, console);
    Error error;
    if (!read_line(console, &error) || !carry_out(console, &error)) {
        http_reply_error(request, &error);
    }
}

static void post_console(HttpRequest *request, void *app) {
    route_defer(request, app, answer_line, app);
}

static void get_words(HttpRequest *request, void *app) {
    (void)app;
    JsonReply reply;
    console_write_words(json_reply_begin(&reply));
    json_reply_send(&reply, request, 200);
}

const HttpRoute console_routes[] = {
    {HTTP_POST, WORLD_ROUTE("/console"), post_console,
     "One line of the console: commands in words, a query, or pacing", .body = &console_schema,
     .example = "{\"line\": \"help\"}", .changes_nothing = true},
    {HTTP_GET, "/api/console", get_words, "The console's words, for completion"},
    {0},
};
