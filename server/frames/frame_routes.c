// The routes for a world's frames, and for the display that draws them.
#include "server/frames/frame_routes.h"

#include <pthread.h>
#include <stdio.h>

#include "render_offscreen/frames/frame_files.h"
#include "render_offscreen/frames/frame_formats.h"
#include "render_offscreen/overlay/overlay.h"
#include "server/frames/frame_request.h"
#include "server/frames/video.h"
#include "server/frames/world_frame.h"
#include "sim/definitions/stage.h"

static void order_for_world(HttpRequest *request, App *app, const FrameOrder *order) {
    HostedWorld *world = route_world(request, app);
    if (world) {
        world_frame_order(app->frames, world, order, frame_request_reply, request);
    }
}

// The route of one of frame_files.
typedef struct FileRoute {
    HttpRoute route; // first, so that the handler finds the rest
    const FrameFile *file;
    char pattern[64];
} FileRoute;

static void get_frame(HttpRequest *request, void *app) {
    const FrameFile *file = ((const FileRoute *)http_route(request))->file;
    FrameOrder order;
    if (frame_request_read(request, app, file->format, &order)) {
        order.output = file->output;
        order_for_world(request, app, &order);
    }
}

static void get_target(HttpRequest *request, void *app) {
    FrameOrder order;
    if (frame_request_read(request, app, FRAME_TARGET_PNG, &order)) {
        snprintf(order.target, sizeof order.target, "%s", http_path_value(request, "name"));
        order_for_world(request, app, &order);
    }
}

static bool read_pixel_index(HttpRequest *request, const char *name, int *index, Error *error) {
    double place = 0;
    if (!http_query(request, name)) {
        return error_set(error, ERROR_INVALID, "%s is missing: a pick needs the pixel's x and y", name);
    }
    if (!http_query_double(request, name, 0, 1e9, &place, error)) {
        return false;
    }
    *index = (int)place;
    return true;
}

static void get_pick(HttpRequest *request, void *app) {
    FrameOrder order;
    Error error;
    if (!frame_request_read(request, app, FRAME_PICK_JSON, &order)) {
        return;
    }
    if (read_pixel_index(request, "x", &order.column, &error) &&
        read_pixel_index(request, "y", &order.row, &error)) {
        order_for_world(request, app, &order);
    } else {
        http_reply_error(request, &error);
    }
}

typedef struct VideoStart {
    HttpRequest *request;
    Videos *videos;
    HostedWorld *world; // the request holds it
    VideoSettings settings;
} VideoStart;

static void begin_video(HttpRequest *request, void *context) {
    const VideoStart *start = context;
    videos_add_viewer(start->videos, request, start->world, &start->settings);
}

static void on_trial_frame(const EncodedFrame *frame, const Error *error, void *context) {
    VideoStart *start = context;
    if (frame) {
        http_continue(start->request, begin_video, start);
    } else {
        http_reply_error(start->request, error);
    }
}

// A stream cannot report an error once it has begun, so one that nobody watches yet first tries a frame.
static void get_video(HttpRequest *request, void *context) {
    App *app = context;
    FrameOrder order;
    HostedWorld *world = route_world(request, app);
    if (!world || !frame_request_read(request, app, FRAME_JPEG, &order)) {
        return;
    }
    frame_service_give_way(app->frames); // the stream lasts, and a world may start meanwhile
    VideoStart *start = arena_allocate(http_arena(request), 1, sizeof *start);
    *start = (VideoStart){request, app->videos, world, .settings = {order.parameters, .fps = 30, .speed = 1}};
    Error error;
    if (!http_query_double(request, "fps", 0.1, 240, &start->settings.fps, &error) ||
        !http_query_double(request, "speed", 0.001, 1000, &start->settings.speed, &error)) {
        http_reply_error(request, &error);
    } else if (videos_are_showing(start->videos, world, &start->settings)) {
        begin_video(request, start);
    } else {
        order.ghost_is_optional = true;
        order.parameters.has_tick |= order.parameters.run != 0;
        world_frame_order(app->frames, world, &order, on_trial_frame, start);
    }
}

static void write_view(JsonWriter *json, const View *view) {
    jw_object(json, NULL);
    jw_string(json, "name", view->name);
    jw_int(json, "width", view->width);
    jw_int(json, "height", view->height);
    jw_string(json, "projection", view->ortho_height > 0 ? "orthographic" : "perspective");
    jw_string(json, "follow", view->follow);
    jw_string(json, "mount", view->mount);
    jw_end(json);
}

static void reply_views(HttpRequest *request, const SnapshotAnswer *answer, void *context) {
    (void)context;
    const List *views = &answer->snapshot->stage->views;
    Buffer body = {0};
    JsonWriter json = {.out = &body};
    jw_object(&json, NULL);
    jw_int(&json, "run", answer->run);
    jw_array(&json, "views");
    for (size_t i = 0; i < views->count; i++) {
        write_view(&json, (const View *)views->items + i);
    }
    jw_end(&json);
    jw_bool(&json, "hud",
            answer->snapshot->stage->hud.count + snapshot_debug_texts(answer->snapshot).count > 0);
    jw_array(&json, "overlays");
    for (const char *const *name = overlay_names; *name; name++) {
        jw_string(&json, NULL, *name);
    }
    jw_end(&json);
    jw_end(&json);
    route_add_moment_headers(request, answer->run, answer->snapshot->tick);
    http_reply_json(request, &body);
}

static void get_views(HttpRequest *request, void *app) {
    SnapshotQuery query = {0};
    HostedWorld *world = route_world(request, app);
    if (world && route_moment(request, &query.moment)) {
        route_read(request, world, query, reply_views, NULL);
    }
}

static void get_display(HttpRequest *request, void *context) {
    App *app = context;
    Buffer body = {0};
    JsonWriter json = {.out = &body};
    jw_object(&json, NULL);
    frame_service_write_display(app->frames, &app->options.limits, &json);
    jw_end(&json);
    http_reply_json(request, &body);
}

static HttpParameter frame_parameters[FRAME_ROUTE_MAX_PARAMETERS];
static HttpParameter pick_parameters[FRAME_ROUTE_MAX_PARAMETERS];
static HttpParameter video_parameters[FRAME_ROUTE_MAX_PARAMETERS];

static const HttpParameter own_frame_parameters[] = {
    {"ghost_stays", HTTP_BOOLEAN,
     "Past its run's end, draw the ghost at its last tick (1 without `tick`, else 0)"},
    {0},
};
static const HttpParameter own_pick_parameters[] = {
    {"x", HTTP_NUMBER, "The pixel's column, from 0 at the left", .example = "10"},
    {"y", HTTP_NUMBER, "The pixel's row, from 0 at the top", .example = "10"},
    {0},
};
static const HttpParameter own_video_parameters[] = {
    {"fps", HTTP_NUMBER, "The most frames a second (30)"},
    {"speed", HTTP_NUMBER, "With tick or run, history is played from there at this speed (1)"},
    {0},
};
static const HttpParameter moment_parameters[] = {TICK_PARAMETER, RUN_PARAMETER, {0}};

static const HttpRoute other_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/stream.mjpeg"), get_video, "Live video, or a playback of history",
     video_parameters, .content_type = "multipart/x-mixed-replace"},
    {HTTP_GET, WORLD_ROUTE("/pick"), get_pick, "The body, point and normal at one pixel of a frame",
     .parameters = pick_parameters},
    {HTTP_GET, WORLD_ROUTE("/targets/{name}.png"), get_target, "A render target that stats.json lists",
     frame_parameters, .content_type = "image/png"},
    {HTTP_GET, WORLD_ROUTE("/views"), get_views, "The world's views, and the overlays that there are",
     .parameters = moment_parameters},
    {HTTP_GET, "/api/display", get_display,
     "The GL back end, its limits, the render queue and the last frame", .blocking = true},
    {0},
};

static FileRoute file_routes[FRAME_FILE_COUNT];
static size_t file_route_count;

static void derive_routes(void) {
    frame_route_parameters(own_frame_parameters, frame_parameters);
    frame_route_parameters(own_pick_parameters, pick_parameters);
    frame_route_parameters(own_video_parameters, video_parameters);
    for (const FrameFile *file = frame_files; file->channel; file++) {
        if (file->name) {
            FileRoute *made = &file_routes[file_route_count++];
            snprintf(made->pattern, sizeof made->pattern, WORLD_ROUTE("/%s"), file->name);
            made->file = file;
            made->route =
                (HttpRoute){HTTP_GET,         made->pattern,
                            get_frame,        frame_file_summary(file),
                            frame_parameters, .content_type = frame_formats[file->format].content_type};
        }
    }
}

void frames_add_routes(App *app) {
    static pthread_once_t derived = PTHREAD_ONCE_INIT;
    pthread_once(&derived, derive_routes);
    for (size_t i = 0; i < file_route_count; i++) {
        http_router_add_one(&app->router, "Frames", &file_routes[i].route, app);
    }
    http_router_add(&app->router, "Frames", other_routes, app);
    previews_add_routes(app);
    films_add_routes(app);
}
