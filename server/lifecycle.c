#include "server/lifecycle.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "http/reply.h"
#include "render_offscreen/frames/frame_service.h"
#include "server/api/routes.h"
#include "server/app/first_worlds.h"
#include "server/app/reloader.h"
#include "server/frames/frame_routes.h"
#include "server/frames/video.h"
#include "server/pages/pages.h"

static void get_health(HttpRequest *request, void *context) {
    const App *app = context;
    // Anyone may ask, so the cause stays in the log and the worlds' status.
    Buffer text = {0};
    buffer_printf(&text, "{\"ok\":true,\"recording\":%s}",
                  history_is_sound(app->history, NULL) ? "true" : "false");
    http_add_header_text(request, "Orrery-Server", http_server_id(request));
    http_reply_json(request, &text);
}

static const HttpRoute health_routes[] = {
    {HTTP_GET, "/healthz", get_health, "Whether the server is alive, and can still record",
     .needs_no_token = true},
    {0},
};

static void add_routes(App *app) {
    HttpRouter *router = &app->router;
    http_router_add(router, "Worlds", world_routes, app);
    http_router_add(router, "Control", control_routes, app);
    http_router_add(router, "Control", steps_routes, app);
    http_router_add(router, "Control", console_routes, app);
    http_router_add(router, "Control", rules_routes, app);
    http_router_add(router, "Control", completion_routes, app);
    http_router_add(router, "State", state_routes, app);
    http_router_add(router, "State", body_list_routes, app);
    http_router_add(router, "State", query_routes, app);
    http_router_add(router, "State", kinematics_routes, app);
    http_router_add(router, "State", stream_routes, app);
    http_router_add(router, "History", timeline_routes, app);
    http_router_add(router, "History", log_routes, app);
    http_router_add(router, "History", series_routes, app);
    http_router_add(router, "History", run_routes, app);
    frames_add_routes(app);
    http_router_add(router, "Server", health_routes, app);
    http_router_add(router, "Files", file_routes, app);
    if (app->options.upload_bytes != NO_UPLOADS) {
        http_router_add(router, "Files", upload_routes, app);
    }
    http_router_add(router, "Assets", asset_routes, app);
    http_router_add(router, "Server", monitor_routes, app);
    pages_add_routes(app);
}

static bool add_scene_root(App *app, Error *error) {
    const char *file = app->options.file;
    // A file that is not there gets a better message when it is opened.
    if (!file || !file_exists(file) || roots_find(app->roots, SCENE_ROOT)) {
        return true;
    }
    char *folder = path_folder(file);
    bool is_added = roots_add(app->roots, SCENE_ROOT, folder, error);
    free(folder);
    return is_added;
}

static bool add_roots(App *app, Error *error) {
    const AppOptions *options = &app->options;
    for (size_t i = 0; i < options->root_count; i++) {
        if (!roots_add_flag(app->roots, options->roots[i], error)) {
            return false;
        }
    }
    if (!add_scene_root(app, error)) {
        return false;
    }
    bool takes_uploads = !options->read_only && options->upload_bytes != NO_UPLOADS;
    app->uploads = takes_uploads ? uploads_create(app->roots, options->upload_bytes, error) : NULL;
    return !takes_uploads || app->uploads;
}

App *app_create_without_host(const AppOptions *options, Error *error) {
    App *app = NEW(App);
    app->options = *options;
    app->started_unix_seconds = clock_unix_seconds();
    app->library = asset_library_create(&options->limits);
    app->options.history.library = app->library;
    app->roots = roots_create(&options->limits);
    app->frames = options->shared_frames ? options->shared_frames
                                         : frame_service_create_in_background(options->gl, error);
    app->videos = videos_create(app->frames);
    if (!app->frames || !add_roots(app, error)) {
        app_destroy(app, NULL);
        return NULL;
    }
    add_routes(app);
    return app;
}

App *app_create(const AppOptions *options, Error *error) {
    App *app = app_create_without_host(options, error);
    if (app && !open_first_worlds(app, error)) {
        app_destroy(app, NULL);
        return NULL;
    }
    return app;
}

bool app_start(App *app, Error *error) {
    HostedWorld *world = app->options.paused ? NULL : host_find_world(app->host, MAIN_WORLD, NULL);
    bool is_started = !world || hosted_world_status(world).recorded ||
                      hosted_world_order_and_wait(world, &(Order){ORDER_RESUME, .speed = 1}, error);
    hosted_world_release(world);
    return is_started;
}

void app_stop_drawing(App *app) {
    videos_stop(app->videos);
    if (app->options.shared_frames) {
        frame_service_wait(app->frames);
    } else if (app->frames) {
        frame_service_stop(app->frames);
    }
}

bool app_destroy(App *app, Error *error) {
    if (app->host) {
        host_stop(app->host);
    }
    reloader_destroy(app->reloader);
    app_stop_drawing(app);
    videos_destroy(app->videos);
    if (!app->options.shared_frames) {
        frame_service_destroy(app->frames);
    }
    if (app->host) {
        host_destroy(app->host);
    }
    bool is_recorded = history_close(app->history, error);
    http_router_free(&app->router);
    uploads_destroy(app->uploads);
    roots_destroy(app->roots);
    asset_library_destroy(app->library);
    free(app);
    return is_recorded;
}
