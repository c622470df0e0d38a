#include "server/app/first_worlds.h"

#include "base/clock.h"
#include "base/log.h"
#include "base/path.h"
#include "server/app/reloader.h"
#include "server/app/world_loading.h"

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

static bool is_being_captured(History *history, int run) {
    RunInfo info;
    return history_run(history, MAX(run, 1), &info, NULL) && info.captured && !info.finished;
}

// The server's first write would move its own history to a copy, which the capture's program never adds to.
static bool follow_capture(App *app, History *capture, const char *file, Error *error) {
    if (!start_host(app, history_create(&app->options.history, error))) {
        history_close(capture, NULL);
        return false;
    }
    return let_go(host_show_run(app->host, MAIN_WORLD, capture, app->options.run, file, error));
}

static bool open_first_recording(App *app, const char *file, Error *error) {
    const AppOptions *options = &app->options;
    if (options->watch) {
        return error_set(error, ERROR_INVALID, "--watch needs a scene: a recording holds its own files");
    }
    if (options->resumes_recording) {
        return continue_recording(app, file, error);
    }
    History *history = history_open(options->file, &options->history, error);
    if (history && !options->history.path && is_being_captured(history, options->run)) {
        return follow_capture(app, history, file, error);
    }
    return start_host(app, history) &&
           let_go(host_show_run(app->host, MAIN_WORLD, NULL, options->run, file, error));
}

bool open_first_worlds(App *app, Error *error) {
    const char *path = app->options.file;
    char *file = path ? text_format(SCENE_ROOT ":%s", path_file_name(path)) : NULL;
    bool is_open = path && history_is_recording(path) ? open_first_recording(app, file, error)
                                                      : open_first_scene(app, file, error);
    free(file);
    return is_open;
}
