// The runs of a history, and a copy of it as a recording.
#include "base/path.h"
#include "server/api/route_support.h"
#include "server/api/routes.h"

static void reply_with_runs(HttpRequest *request, History *history) {
    RunList runs = {0};
    history_runs(history, &runs);
    JsonReply reply;
    JsonWriter *json = json_reply_begin(&reply);
    jw_string(json, "file", history_path(history) ? path_file_name(history_path(history)) : NULL);
    jw_array(json, "runs");
    for (size_t i = 0; i < runs.count; i++) {
        jw_object(json, NULL);
        run_info_write(json, &runs.items[i]);
        jw_end(json);
    }
    jw_end(json);
    ARRAY_FREE(&runs);
    json_reply_send(&reply, request, 200);
}

static void get_runs(HttpRequest *request, void *context) {
    const App *app = context;
    reply_with_runs(request, app->history);
}

static void get_world_runs(HttpRequest *request, void *app) {
    HostedWorld *world = route_world(request, app);
    if (world) {
        reply_with_runs(request, hosted_world_history(world));
    }
}

static void reply_with_copy(HttpRequest *request, History *history, Bookmark bookmark, const char *stem) {
    Error error;
    int descriptor = history_copy_unnamed(history, bookmark, &error);
    if (descriptor < 0) {
        http_reply_error(request, &error);
        return;
    }
    char *name = text_format("%s.orrery", stem);
    http_add_download_name(request, name);
    http_reply_fresh_file(request, descriptor, name);
    free(name);
}

static void copy_for_world(HttpRequest *request, void *app) {
    Moment moment;
    HostedWorld *world = route_world(request, app);
    if (!world || !route_moment(request, &moment)) {
        return;
    }
    int64_t tick = moment.tick;
    RunInfo run;
    Error error;
    if (hosted_world_locate(world, &moment, &run, &error) || route_fail(request, &error)) {
        reply_with_copy(request, hosted_world_history(world), (Bookmark){run.run, tick},
                        hosted_world_name(world));
    }
}

static void get_world_recording(HttpRequest *request, void *app) {
    route_defer(request, app, copy_for_world, app);
}

static void copy_for_server(HttpRequest *request, void *context) {
    const App *app = context;
    reply_with_copy(request, app->history, (Bookmark){0}, "server");
}

static void get_recording(HttpRequest *request, void *app) {
    route_defer(request, app, copy_for_server, app);
}

static const HttpParameter bookmark_parameters[] = {
    {"run", HTTP_INTEGER,
     "The run at which the inspector opens the copy; the world's current one by default"},
    {"tick", HTTP_INTEGER, "And the tick; the run's end by default"},
    {0},
};

const HttpRoute run_routes[] = {
    {HTTP_GET, "/api/runs", get_runs, "The server's runs and their parents", .blocking = true},
    {HTTP_GET, WORLD_ROUTE("/runs"), get_world_runs, "The runs that `run` can name in this world",
     .blocking = true},
    {HTTP_GET, "/api/recording", get_recording, "A consistent copy of the server's own recording",
     .content_type = "application/octet-stream"},
    {HTTP_GET, WORLD_ROUTE("/recording"), get_world_recording,
     "A consistent copy of the recording, with all its runs", bookmark_parameters,
     .content_type = "application/octet-stream"},
    {0},
};
