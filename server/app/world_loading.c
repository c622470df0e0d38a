#include "server/app/world_loading.h"

#include "base/log.h"
#include "files/scene_file.h"
#include "replay/packed_recording.h"
#include "server/app/live_recording.h"

// Takes over the scene. A NULL one has failed to load.
static HostedWorld *open_scene(App *app, const char *name, const Scene *scene, const char *file,
                               Error *error) {
    if (!scene) {
        return NULL;
    }
    HostedWorld *world = host_open_scene(app->host, name, scene, file, error);
    scene_release(scene);
    return world;
}

HostedWorld *open_world_from_json(App *app, const char *name, const JsonDocument *document, json_t *scene,
                                  TextList *warnings, Error *error) {
    AssetLoader loader = {.library = app->library, .files = roots_source(app->roots), .warnings = warnings};
    const Scene *read = scene_read(document, scene, &loader, error);
    asset_loader_finish(&loader);
    return open_scene(app, name, read, NULL, error);
}

static bool check_run_limits(const RunInfo *run, const Limits *own, Error *error) {
    const Limits stored = {.world = run->limits};
    for (const LimitKind *kind = limit_kinds; kind->flag; kind++) {
        int64_t allowed = MAX(limit_get(own, kind), limit_get(&default_limits, kind));
        if (limit_get(&stored, kind) > allowed) {
            return error_set(error, ERROR_LIMIT,
                             "run %d was made with --%s %lld, and this server allows up to %lld", run->run,
                             kind->flag, (long long)limit_get(&stored, kind), (long long)allowed);
        }
    }
    return true;
}

// Runs are simulated under their stored limits, so a file that a client names must not be free to state any.
static History *open_requested_recording(App *app, const char *path, Error *error) {
    History *history = history_open_within(app->roots, path, app->library, error);
    RunList runs = {0};
    if (history) {
        history_runs(history, &runs);
    }
    for (size_t i = 0; history && i < runs.count; i++) {
        if (!check_run_limits(&runs.items[i], &app->options.limits, error)) {
            history_close(history, NULL);
            history = NULL;
        }
    }
    ARRAY_FREE(&runs);
    return history;
}

HostedWorld *open_world_from_root(App *app, const char *name, const char *file, int run, TextList *warnings,
                                  Error *error) {
    if (!check_not_being_recorded(app, file, error)) {
        return NULL;
    }
    char *path = roots_real_path(app->roots, file, NULL);
    HostedWorld *world = NULL;
    if (path && history_is_recording(path)) {
        History *history = open_requested_recording(app, path, error);
        world = history ? host_show_run(app->host, name, history, run, file, error) : NULL;
    } else {
        SceneLoad load = {app->library, app->roots, .warnings = warnings};
        world = open_scene(app, name, scene_load_rooted(&load, file, error), file, error);
    }
    free(path);
    return world;
}

void log_and_free_warnings(TextList *warnings) {
    for (size_t i = 0; i < warnings->count; i++) {
        log_warning("%s", warnings->items[i]);
    }
    text_list_free(warnings);
}

void log_world_warnings(const HostedWorld *world, const TextList *warnings) {
    for (size_t i = 0; i < warnings->count; i++) {
        log_warning("world \"%s\": %s", hosted_world_name(world), warnings->items[i]);
    }
}

const Scene *load_served_scene(App *app, TextList *files_read, Error *error) {
    if (!app->options.file) {
        return scene_from_source("{}", 2, app->library, error);
    }
    TextList warnings = {0};
    const Scene *scene = scene_load_file(&(SceneLoad){app->library, app->roots, &warnings, files_read},
                                         app->options.file, error);
    log_and_free_warnings(&warnings);
    return scene;
}
