#include "server/app/reloader.h"

#include <pthread.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/path.h"
#include "files/disk_source.h"
#include "render_offscreen/frames/frame_service.h"
#include "server/app/file_watcher.h"
#include "server/app/watched_assets.h"
#include "server/app/world_loading.h"

struct Reloader {
    App *app;
    HostedWorld *world;
    FileSource *disk;
    FileWatcher *watcher;

    pthread_mutex_t lock;
    json_t *outline;       // the scene without its pins, which is the same as long as only assets change
    bool is_scene_waiting; // it was refused, or some of its files were being written
    WatchedAssets assets;
};

static Metric reloads = {.name = "orrery_reloads_total", .help = "Saved files that were taken in"};
static Metric refusals = {.name = "orrery_refused_reloads_total", .help = "Saved files that were broken"};

static json_t *outline_of(const Scene *scene) {
    json_t *outline = json_deep_copy(source_json(scene->source));
    asset_strip_pins(outline);
    return outline;
}

static void watch_assets(Reloader *reloader, const json_t *tree, const FileSource *source, double read_at) {
    TextList paths = {0};
    watched_assets_add(&reloader->assets, tree, source, &paths);
    file_watcher_add(reloader->watcher, &paths, read_at);
    text_list_free(&paths);
}

static void adopt_scene(Reloader *reloader, const Scene *scene, double read_at) {
    json_decref(reloader->outline);
    reloader->outline = outline_of(scene);
    watched_assets_clear(&reloader->assets);
    watch_assets(reloader, source_json(scene->source), reloader->disk, read_at);
}

static void report(const char *name, const Error *failure) {
    metric_add(failure ? &refusals : &reloads, 1);
    if (failure) {
        log_warning("keeping the old %s: %s", name, failure->message);
    } else {
        log_info("reloaded %s", name);
    }
}

static bool start_run(Reloader *reloader, const Scene *scene, Error *error) {
    App *app = reloader->app;
    if (!frame_service_check_stage(app->frames, scene->stage, error)) {
        return false;
    }
    int parent = (int)hosted_world_status(reloader->world).run;
    Order reset = {ORDER_RESET, .branch = branch_from_scene(scene, parent, host_task_pool(app->host), error),
                   .keeps_pace = true};
    return reset.branch && hosted_world_order_and_wait(reloader->world, &reset, error);
}

static bool has_new_outline(const Reloader *reloader, const Scene *scene) {
    json_t *outline = outline_of(scene);
    bool is_new = !json_equal(outline, reloader->outline);
    json_decref(outline);
    return is_new;
}

// Returns whether a new run began, which has every asset as it is now.
static bool reload_scene(Reloader *reloader) {
    double read_at = clock_unix_seconds();
    TextList files_read = {0};
    Error error;
    const Scene *scene = load_served_scene(reloader->app, &files_read, &error);
    file_watcher_add(reloader->watcher, &files_read, read_at);
    text_list_free(&files_read);

    bool is_changed = !scene || has_new_outline(reloader, scene);
    bool has_begun = scene && is_changed && start_run(reloader, scene, &error);
    reloader->is_scene_waiting = is_changed && !has_begun;
    if (has_begun) {
        adopt_scene(reloader, scene, read_at);
    }
    if (is_changed) {
        report(path_file_name(reloader->app->options.file), has_begun ? NULL : &error);
    }
    scene_release(scene);
    return has_begun;
}

static bool apply_reload(Reloader *reloader, const CommandBatch *reload, Error *error) {
    return app_check_shaders(reloader->app, reloader->world, reload, error) &&
           hosted_world_order_and_wait(reloader->world, &(Order){ORDER_APPLY, .batch = reload}, error);
}

static void reload_asset(Reloader *reloader, WatchedAsset *watched) {
    double read_at = clock_unix_seconds();
    TextList warnings = {0};
    AssetChange change;
    Error error;
    bool is_read = watched_asset_read(watched, reloader->app->library, &change, &warnings, &error);
    file_watcher_add(reloader->watcher, &watched->paths, read_at);
    log_and_free_warnings(&warnings);
    if (!is_read || (change.reload && !apply_reload(reloader, change.reload, &error))) {
        report(watched->name, &error);
    } else if (change.reload) {
        watched_asset_accept(watched, &change);
        report(watched->name, NULL);
    }
    asset_change_free(&change);
}

static bool uses_any(const WatchedAsset *watched, const TextList *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        if (watched_asset_uses(watched, paths->items[i])) {
            return true;
        }
    }
    return false;
}

static bool are_all_assets(const WatchedAssets *assets, const TextList *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        bool is_asset = false;
        for (size_t j = 0; j < assets->list.count && !is_asset; j++) {
            is_asset = watched_asset_uses(assets->list.items[j], paths->items[i]);
        }
        if (!is_asset) {
            return false;
        }
    }
    return true;
}

static void on_files_changed(const TextList *changed, const TextList *unfinished, void *context) {
    Reloader *reloader = context;
    if (hosted_world_status(reloader->world).closed) {
        return;
    }
    pthread_mutex_lock(&reloader->lock);
    // Mending an asset may be what a refused scene was waiting for.
    bool may_change_scene = reloader->is_scene_waiting || !are_all_assets(&reloader->assets, changed);
    reloader->is_scene_waiting = may_change_scene;
    if (!may_change_scene || unfinished->count > 0 || !reload_scene(reloader)) {
        for (size_t i = 0; i < reloader->assets.list.count; i++) {
            WatchedAsset *watched = reloader->assets.list.items[i];
            if (uses_any(watched, changed) && !uses_any(watched, unfinished)) {
                reload_asset(reloader, watched);
            }
        }
    }
    pthread_mutex_unlock(&reloader->lock);
}

Reloader *reloader_create(App *app, const Scene *scene, const TextList *files_read, double read_at,
                          Error *error) {
    Reloader *reloader = NEW(Reloader);
    reloader->watcher = file_watcher_create(on_files_changed, reloader, error);
    if (!reloader->watcher) {
        free(reloader);
        return NULL;
    }
    char *folder = path_folder(app->options.file);
    reloader->app = app;
    reloader->world = host_find_world(app->host, MAIN_WORLD, NULL);
    reloader->disk = disk_source_create(folder, app->roots, &app->options.limits);
    reloader->assets.library = app->library;
    free(folder);

    pthread_mutex_init(&reloader->lock, NULL);
    pthread_mutex_lock(&reloader->lock);
    file_watcher_add(reloader->watcher, files_read, read_at);
    adopt_scene(reloader, scene, read_at);
    pthread_mutex_unlock(&reloader->lock);
    return reloader;
}

void reloader_destroy(Reloader *reloader) {
    if (!reloader) {
        return;
    }
    file_watcher_destroy(reloader->watcher);
    watched_assets_clear(&reloader->assets);
    json_decref(reloader->outline);
    disk_source_destroy(reloader->disk);
    hosted_world_release(reloader->world);
    pthread_mutex_destroy(&reloader->lock);
    free(reloader);
}

void reloader_watch_batch(Reloader *reloader, const HostedWorld *world, const CommandBatch *batch) {
    if (reloader && world == reloader->world && batch->assets.count > 0) {
        pthread_mutex_lock(&reloader->lock);
        watch_assets(reloader, batch->source, roots_source(reloader->app->roots), clock_unix_seconds());
        pthread_mutex_unlock(&reloader->lock);
    }
}

const CommandBatch *reloader_reloads(Reloader *reloader, const HostedWorld *world) {
    if (!reloader || world != reloader->world) {
        return NULL;
    }
    pthread_mutex_lock(&reloader->lock);
    const CommandBatch *batch = watched_assets_reloads(&reloader->assets);
    pthread_mutex_unlock(&reloader->lock);
    return batch;
}
