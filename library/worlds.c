// How worlds begin and end.
#include "base/forking.h"
#include "base/path.h"
#include "library/scene_source.h"
#include "library/world_handle.h"

static Family *family_for(const OrreryWorldOptions *options, const char *path, Error *error) {
    if (!options->beside) {
        return family_create(options, path, error);
    }
    if (options->record || options->overwrite || options->no_history || options->history_bytes ||
        options->threads || options->limits) {
        error_set(
            error, ERROR_INVALID,
            "a world `beside` another shares its history, threads and limits, so it takes none of its own");
        return NULL;
    }
    WorldCall call;
    bool is_usable = world_call_begin(&call, options->beside, NULL);
    if (!world_call_end(&call, is_usable)) {
        *error = call.base.error;
        return NULL;
    }
    return family_retain(options->beside->family);
}

typedef struct Opening {
    const OrreryWorldOptions *options;
    SceneSource source;
    Family *family;
    const char *name, *file;
    Buffer warnings;
} Opening;

static HostedWorld *open_scene(Opening *opening, Error *error) {
    App *app = opening->family->app;
    if (opening->options->run) {
        error_set(error, ERROR_INVALID, "`run` needs a recording, not a scene");
        return NULL;
    }
    const Scene *scene = scene_source_load(&opening->source, app->library, &opening->warnings, error);
    HostedWorld *world = scene && family_start(opening->family, NULL, error)
                             ? host_open_scene(app->host, opening->name, scene, opening->file, error)
                             : NULL;
    scene_release(scene);
    return world;
}

static HostedWorld *open_recording(const Opening *opening, Error *error) {
    App *app = opening->family->app;
    const char *path = opening->source.path;
    if (opening->source.seed) {
        error_set(error, ERROR_INVALID, "`seed` needs a scene, not a recording");
        return NULL;
    }
    History *own = NULL;
    if (app->history) {
        own = history_open(path, &(HistoryOptions){.library = app->library}, error);
    }
    if (app->history ? !own : !family_start(opening->family, path, error)) {
        return NULL;
    }
    int run = (int)CLAMP(opening->options->run, 1, INT32_MAX);
    return host_show_run(app->host, opening->name, own, run, opening->file, error);
}

static OrreryWorld *open_in_folder(SceneSource source, const OrreryWorldOptions *options, Error *error) {
    Opening opening = {options, source, family_for(options, source.path, error),
                       .name = options->name || options->beside ? options->name : MAIN_WORLD};
    if (!opening.family) {
        return NULL;
    }
    char *file =
        source.path && !options->beside ? text_format(SCENE_ROOT ":%s", path_file_name(source.path)) : NULL;
    opening.file = file;
    HostedWorld *hosted = source.path && history_is_recording(source.path) ? open_recording(&opening, error)
                                                                           : open_scene(&opening, error);
    OrreryWorld *world = handle_create(opening.family, hosted, source.folder, error);
    if (world) {
        world->warnings = buffer_take(&opening.warnings);
    }
    buffer_free(&opening.warnings);
    free(file);
    return world;
}

static OrreryWorld *open_source(SceneSource source, const OrreryWorldOptions *given, Error *error) {
    OrreryWorldOptions options;
    char *folder = options_read(given, &options, sizeof options, error)
                       ? scene_folder(options.folder, source.path, error)
                       : NULL;
    source.folder = folder;
    source.seed = options.seed;
    OrreryWorld *world = folder ? open_in_folder(source, &options, error) : NULL;
    free(folder);
    return world;
}

OrreryWorld *orrery_world_open(const char *path, const OrreryWorldOptions *options, OrreryError *error) {
    Call call;
    call_begin(&call, error);
    bool is_given = REQUIRE(path, &call.error);
    return call_end_with(&call, is_given ? open_source((SceneSource){path}, options, &call.error) : NULL);
}

OrreryWorld *orrery_world_from_json(const char *scene, const OrreryWorldOptions *options,
                                    OrreryError *error) {
    Call call;
    call_begin(&call, error);
    bool is_given = REQUIRE(scene, &call.error);
    return call_end_with(&call,
                         is_given ? open_source((SceneSource){.text = scene}, options, &call.error) : NULL);
}

static OrreryWorld *relative_of(OrreryWorld *world, HostedWorld *hosted, Error *error) {
    return handle_create(family_retain(world->family), hosted, world->folder, error);
}

OrreryWorld *orrery_world_fork(OrreryWorld *world, uint64_t tick, OrreryError *error) {
    WorldCall call;
    Error *failure = &call.base.error;
    if (!world_call_begin(&call, world, error) || !handle_check_not_held(world, "fork", failure)) {
        return world_call_end_with(&call, NULL);
    }
    BranchPoint point = {.moment.tick = tick_of_argument(tick)};
    HostedWorld *fork = host_fork(world->family->app->host, NULL, world->hosted, &point, NULL, failure);
    return world_call_end_with(&call, relative_of(world, fork, failure));
}

OrreryWorld *orrery_world_adopt(OrreryWorld *world, const char *name, OrreryError *error) {
    WorldCall call;
    Error *failure = &call.base.error;
    if (!world_call_begin(&call, world, error) || !REQUIRE(name, failure)) {
        return world_call_end_with(&call, NULL);
    }
    HostedWorld *named = host_find_world(world->family->app->host, name, failure);
    return world_call_end_with(&call, relative_of(world, named, failure));
}

void orrery_world_close(OrreryWorld *world) {
    if (!world) {
        return;
    }
    Call call;
    call_begin(&call, NULL);
    if (world->generation == fork_generation()) {
        orrery_world_stop_serving(world);
        family_close_world(world->family, world->hosted);
        hosted_world_release(world->hosted);
        family_release(world->family);
    }
    for (size_t i = 0; i < world->tasks.count; i++) {
        free(world->tasks.items[i].name);
    }
    ARRAY_FREE(&world->tasks);
    free(world->name);
    free(world->folder);
    free(world->warnings);
    free(world);
    call_end(&call, true);
}

const char *orrery_world_name(const OrreryWorld *world) {
    return world ? world->name : "";
}

const char *orrery_world_warnings(const OrreryWorld *world) {
    return world && world->warnings ? world->warnings : "";
}
