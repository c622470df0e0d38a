// How captures begin, are served and end.
#include "base/forking.h"
#include "files/disk_source.h"
#include "library/capture_handle.h"
#include "library/scene_source.h"
#include "library/world_handle.h"
#include "replay/capture/engine_settings.h"

bool capture_call_begin(CaptureCall *call, OrreryCapture *capture, OrreryError *report) {
    call_begin(&call->base, report);
    call->held = NULL;
    if (!REQUIRE(capture, &call->base.error)) {
        return false;
    }
    if (capture->family->generation != fork_generation()) {
        return error_set(&call->base.error, ERROR_CONFLICT,
                         "a capture stays with the process that opened it");
    }
    pthread_mutex_lock(&capture->lock);
    call->held = capture;
    return true;
}

bool capture_call_end(CaptureCall *call, bool succeeded) {
    if (call->held) {
        pthread_mutex_unlock(&call->held->lock);
    }
    return call_end(&call->base, succeeded);
}

// Takes over the scene.
static const Scene *with_options(const Scene *scene, const OrreryCaptureOptions *options, Error *error) {
    const float *given = options->gravity;
    Vec3 gravity = given ? vec3_make(given[0], given[1], given[2]) : (Vec3){0};
    gravity = options->y_up ? vec3_from_y_up(gravity) : gravity;
    const Scene *changed = scene_with_engine_settings(scene, options->rate, given ? &gravity : NULL, error);
    scene_release(scene);
    return changed;
}

static bool begin_core(OrreryCapture *capture, const OrreryCaptureOptions *options, Error *error) {
    App *app = capture->family->app;
    const char *engine = options->engine ? options->engine : "another engine";
    SceneSource source = {options->scene, options->scene_json ? options->scene_json : "{}", capture->folder};
    Buffer warnings = {0};
    const Scene *scene = scene_source_load(&source, app->library, &warnings, error);
    scene = scene ? with_options(scene, options, error) : NULL;
    if (scene && capture_check_engine(engine, error) && family_start(capture->family, NULL, error)) {
        capture->core = capture_begin(app->history, scene, engine, error);
    }
    buffer_free(&warnings);
    scene_release(scene);
    return capture->core != NULL;
}

static void free_capture(OrreryCapture *capture) {
    scene_reader_finish(&capture->reader);
    FileSource *files = (FileSource *)capture->loader.files;
    asset_loader_finish(&capture->loader);
    disk_source_destroy(files);
    asset_set_free(&capture->assets);
    size_t position = 0;
    for (char *pin; (pin = map_next(&capture->pins, &position));) {
        free(pin);
    }
    map_free(&capture->pins);
    ARRAY_FREE(&capture->motions);
    family_release(capture->family);
    pthread_mutex_destroy(&capture->lock);
    free(capture->folder);
    free(capture);
}

static OrreryCapture *open_capture(const char *path, const OrreryCaptureOptions *options, Error *error) {
    if (options->scene && options->scene_json) {
        error_set(error, ERROR_INVALID, "give `scene` or `scene_json`, not both");
        return NULL;
    }
    OrreryWorldOptions of_family = {
        .record = path, .overwrite = options->overwrite, .limits = options->limits};
    char *folder = scene_folder(options->folder, options->scene, error);
    Family *family = folder ? family_create(&of_family, options->scene, error) : NULL;
    if (!family) {
        free(folder);
        return NULL;
    }
    OrreryCapture *capture = NEW(OrreryCapture);
    *capture = (OrreryCapture){family, options->y_up, options->w_first, folder};
    pthread_mutex_init(&capture->lock, NULL);
    AssetLibrary *library = family->app->library;
    capture->loader = (AssetLoader){.library = library,
                                    .files = disk_source_create(folder, NULL, asset_library_limits(library))};
    scene_reader_start(&capture->reader, &capture->loader, NULL, NULL);
    if (!begin_core(capture, options, error)) {
        free_capture(capture);
        return NULL;
    }
    return capture;
}

OrreryCapture *orrery_capture_open(const char *path, const OrreryCaptureOptions *options,
                                   OrreryError *error) {
    Call call;
    call_begin(&call, error);
    OrreryCaptureOptions whole;
    bool is_read = options_read(options, &whole, sizeof whole, &call.error);
    return call_end_with(&call, is_read ? open_capture(path, &whole, &call.error) : NULL);
}

bool orrery_capture_close(OrreryCapture *capture, OrreryError *error) {
    if (!capture || capture->family->generation != fork_generation()) {
        return true;
    }
    Call call;
    call_begin(&call, error);
    capture_end(capture->core);
    orrery_world_close(capture->shown);
    bool is_whole = history_flush(capture->family->app->history, &call.error);
    free_capture(capture);
    return call_end(&call, is_whole);
}

double orrery_capture_rate(OrreryCapture *capture) {
    CaptureCall call;
    double rate = capture_call_begin(&call, capture, NULL) ? capture_scene(capture->core)->settings.rate : 0;
    capture_call_end(&call, true);
    return rate;
}

bool orrery_capture_flush(OrreryCapture *capture, OrreryError *error) {
    CaptureCall call;
    return capture_call_end(&call, capture_call_begin(&call, capture, error) &&
                                       history_flush(capture->family->app->history, &call.base.error));
}

static bool show(OrreryCapture *capture, Error *error) {
    int run = capture_run(capture->core);
    if (!run) {
        return error_set(error, ERROR_CONFLICT, "there is nothing to show yet: add tick 0 first");
    }
    if (!capture->shown) {
        HostedWorld *hosted = host_show_run(capture->family->app->host, MAIN_WORLD, NULL, run, NULL, error);
        capture->shown = handle_create(family_retain(capture->family), hosted, capture->folder, error);
    }
    return capture->shown != NULL;
}

const char *orrery_capture_serve(OrreryCapture *capture, const OrreryServeOptions *options,
                                 OrreryError *error) {
    CaptureCall call;
    bool is_shown =
        capture_call_end(&call, capture_call_begin(&call, capture, error) && show(capture, &call.base.error));
    return is_shown ? orrery_world_serve(capture->shown, options, error) : NULL;
}
