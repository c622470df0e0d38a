#include "library/family.h"

#include <unistd.h>

#include "base/forking.h"
#include "base/path.h"
#include "library/frames.h"
#include "library/scene_source.h"
#include "server/host/borrowing.h"
#include "server/lifecycle.h"

enum {
    MOST_THREADS = 256
};

static bool check_options(const OrreryWorldOptions *options, Error *error) {
    if (options->no_history && options->record) {
        return error_set(error, ERROR_INVALID, "a recording is a history: give `record` or `no_history`");
    }
    return options->threads <= MOST_THREADS ||
           error_set(error, ERROR_INVALID, "`threads` is at most %d", MOST_THREADS);
}

// The host may change its working folder, and the family must still know which files are its own.
static const char *keep_path(Family *family, const char *path) {
    if (!path) {
        return NULL;
    }
    char *working_folder = *path ? getcwd(NULL, 0) : NULL;
    char *absolute = path_join(working_folder ? working_folder : "", path);
    const char *kept = arena_copy_text(&family->arena, absolute);
    free(absolute);
    free(working_folder);
    return kept;
}

Family *family_create(const OrreryWorldOptions *options, const char *path, Error *error) {
    Family *family = NEW(Family);
    family->generation = fork_generation();
    pthread_mutex_init(&family->lock, NULL);
    AppOptions app = {.file = keep_path(family, path),
                      .history = {.path = keep_path(family, options->record),
                                  .force = options->overwrite,
                                  .budget_bytes = (int64_t)MIN(options->history_bytes, HISTORY_NO_BUDGET),
                                  .keeps_no_ticks = options->no_history},
                      .shared_frames = shared_frame_service(),
                      .upload_bytes = NO_UPLOADS,
                      .threads = (int)MAX(options->threads, 1),
                      .paused = true};
    if (check_options(options, error) && limits_from_list(options->limits, &app.limits, error) &&
        (!path || history_check_destination(path, &app.history, error))) {
        family->app = app_create_without_host(&app, error);
    }
    if (!family->app) {
        family_release(family);
        return NULL;
    }
    return family;
}

bool family_start(Family *family, const char *recording, Error *error) {
    App *app = family->app;
    if (!app->history) {
        HistoryOptions *options = &app->options.history;
        options->keeps_no_ticks &= !recording;
        app->history = recording ? history_open(recording, options, error) : history_create(options, error);
        app->host =
            app->history ? host_create(app->history, app->options.threads, &app->options.limits) : NULL;
    }
    return app->history != NULL;
}

Family *family_retain(Family *family) {
    refcount_retain(&family->references);
    return family;
}

void family_release(Family *family) {
    if (!family || !refcount_release(&family->references)) {
        return;
    }
    if (family->app) {
        app_destroy(family->app, NULL);
    }
    ARRAY_FREE(&family->handled);
    arena_free(&family->arena);
    pthread_mutex_destroy(&family->lock);
    free(family);
}

// With the lock held. The count, if it is not there.
static size_t find_handled(const Family *family, const HostedWorld *world) {
    size_t index = 0;
    while (index < family->handled.count && family->handled.items[index] != world) {
        index++;
    }
    return index;
}

bool family_claim(Family *family, const HostedWorld *world, Error *error) {
    pthread_mutex_lock(&family->lock);
    bool is_free = find_handled(family, world) == family->handled.count;
    if (is_free) {
        ARRAY_PUSH(&family->handled, world);
    }
    pthread_mutex_unlock(&family->lock);
    return is_free || error_set(error, ERROR_CONFLICT, "the world \"%s\" has a handle already",
                                hosted_world_name(world));
}

void family_close_world(Family *family, HostedWorld *world) {
    // A client may have deleted it, and given its name to another.
    HostedWorld *named = host_find_world(family->app->host, hosted_world_name(world), NULL);
    if (named == world) {
        host_delete_world(family->app->host, hosted_world_name(world), NULL);
    }
    hosted_world_release(named);
    hosted_world_wait_until_closed(world);

    pthread_mutex_lock(&family->lock);
    size_t index = find_handled(family, world);
    ARRAY_REMOVE(&family->handled, index);
    pthread_mutex_unlock(&family->lock);
    if (history_path(family->app->history)) {
        history_flush(family->app->history, NULL);
    }
}
