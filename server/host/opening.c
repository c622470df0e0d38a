#include "server/host/opening.h"

#include <sys/stat.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/path.h"
#include "files/scene_file.h"
#include "server/host/reloader.h"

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

static bool is_part_of_database(const char *path, const char *database) {
    static const char *const suffixes[] = {"", "-wal", "-shm"};
    struct stat asked;
    bool is_part = false;
    for (size_t i = 0; i < COUNT_OF(suffixes) && !is_part && stat(path, &asked) == 0; i++) {
        char *part_path = text_format("%s%s", database, suffixes[i]);
        struct stat part;
        is_part = stat(part_path, &part) == 0 && part.st_dev == asked.st_dev && part.st_ino == asked.st_ino;
        free(part_path);
    }
    return is_part;
}

bool check_not_being_recorded(const App *app, const char *file, Error *error) {
    const AppOptions *options = &app->options;
    const char *recording = options->resumes_recording ? options->file : options->history.path;
    const FileSource *roots = roots_source(app->roots);
    char *path = recording ? roots->locate(roots, file) : NULL;
    bool is_recorded_to = path && is_part_of_database(path, recording);
    free(path);
    return !is_recorded_to ||
           error_set(error, ERROR_CONFLICT,
                     "this server is still writing %s. Its runs are on the Recordings page, and "
                     "/api/worlds/{world}/recording gives a whole copy",
                     file);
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
    History *history = history_open(path, &(HistoryOptions){.library = app->library}, error);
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

// Takes over the history. A NULL one has failed to open.
static bool start_host(App *app, History *history) {
    app->history = history;
    app->host = history ? host_create(history, app->options.threads, &app->options.limits) : NULL;
    return history != NULL;
}

static bool let_go(HostedWorld *world) {
    hosted_world_release(world);
    return world != NULL;
}

void log_and_free_warnings(TextList *warnings) {
    for (size_t i = 0; i < warnings->count; i++) {
        log_warning("%s", warnings->items[i]);
    }
    text_list_free(warnings);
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

static bool check_scene_options(const AppOptions *options, Error *error) {
    if (options->resumes_recording || options->run) {
        return error_set(error, ERROR_INVALID, "%s needs a recording, not a scene",
                         options->run ? "--run" : "--continue");
    }
    if (!options->file) {
        return !options->watch || error_set(error, ERROR_INVALID, "--watch needs a scene file");
    }
    return history_check_destination(options->file, &options->history, error);
}

static bool open_first_scene(App *app, const char *file, Error *error) {
    double read_at = clock_unix_seconds();
    TextList files_read = {0};
    const Scene *scene = load_served_scene(app, app->options.watch ? &files_read : NULL, error);
    bool is_open = scene && check_scene_options(&app->options, error) &&
                   start_host(app, history_create(&app->options.history, error)) &&
                   let_go(host_open_scene(app->host, MAIN_WORLD, scene, file, error));
    if (is_open && app->options.watch) {
        app->reloader = reloader_create(app, scene, &files_read, read_at, error);
        is_open = app->reloader != NULL;
    }
    scene_release(scene);
    text_list_free(&files_read);
    return is_open;
}

static bool is_last_of_its_world(const RunList *runs, size_t index) {
    for (size_t i = index + 1; i < runs->count; i++) {
        if (text_equal(runs->items[i].world, runs->items[index].world)) {
            return false;
        }
    }
    return true;
}

static int last_main_run(const RunList *runs) {
    for (size_t i = runs->count; i-- > 0;) {
        if (text_equal(runs->items[i].world, MAIN_WORLD)) {
            return runs->items[i].run;
        }
    }
    return runs->count > 0 ? runs->items[runs->count - 1].run : 1;
}

// The other worlds that were live when the program was killed come back too, paused.
static void resume_other_worlds(App *app, const RunList *runs, int main_run, const char *file) {
    for (size_t i = 0; i < runs->count; i++) {
        const RunInfo *run = &runs->items[i];
        Error error;
        if (run->run != main_run && !run->finished && is_last_of_its_world(runs, i) &&
            !let_go(host_resume_run(app->host, run->world, run->run, file, &error))) {
            log_warning("cannot continue run %d: %s", run->run, error.message);
        }
    }
}

static bool continue_recording(App *app, const char *file, Error *error) {
    const AppOptions *options = &app->options;
    if (options->history.path) {
        return error_set(error, ERROR_INVALID,
                         "--continue writes on in the recording itself, so it takes no --record");
    }
    if (!start_host(app, history_continue(options->file, &options->history, error))) {
        return false;
    }
    RunList runs = {0};
    history_runs(app->history, &runs);
    int main_run = options->run ? options->run : last_main_run(&runs);
    bool is_resumed = let_go(host_resume_run(app->host, MAIN_WORLD, main_run, file, error));
    if (is_resumed && !options->run) {
        resume_other_worlds(app, &runs, main_run, file);
    }
    ARRAY_FREE(&runs);
    return is_resumed;
}

static bool open_first_recording(App *app, const char *file, Error *error) {
    const AppOptions *options = &app->options;
    if (options->watch) {
        return error_set(error, ERROR_INVALID, "--watch needs a scene: a recording holds its own files");
    }
    if (options->resumes_recording) {
        return continue_recording(app, file, error);
    }
    return start_host(app, history_open(options->file, &options->history, error)) &&
           let_go(host_show_run(app->host, MAIN_WORLD, NULL, MAX(options->run, 1), file, error));
}

bool open_first_worlds(App *app, Error *error) {
    const char *path = app->options.file;
    char *file = path ? text_format(SCENE_ROOT ":%s", path_file_name(path)) : NULL;
    bool is_open = path && history_is_recording(path) ? open_first_recording(app, file, error)
                                                      : open_first_scene(app, file, error);
    free(file);
    return is_open;
}
