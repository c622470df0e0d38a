#include "replay/run_source.h"

#include <string.h>

#include "files/scene_file.h"
#include "sim/assets/library.h"

bool run_source_open_recording(RunSource *source, const char *path, int run, const Limits *limits,
                               Error *error) {
    *source = (RunSource){.library = asset_library_create(limits)};
    source->history = history_open(path, &(HistoryOptions){.library = source->library}, error);
    if (!source->history || run == 0) {
        return source->history != NULL;
    }
    if (history_run(source->history, run, &source->run, error)) {
        source->scene = history_scene(source->history, run, error);
    }
    return source->scene != NULL;
}

bool run_source_open(RunSource *source, const char *path, int run, const Limits *limits, Error *error) {
    if (history_is_recording(path)) {
        return run_source_open_recording(source, path, run, limits, error);
    }
    *source = (RunSource){.library = asset_library_create(limits)};
    if (run != 1) {
        return error_set(error, ERROR_INVALID, "%s is a scene, so it has no run %d", path, run);
    }
    SceneLoad load = {.library = source->library, .warnings = &source->warnings};
    source->scene = scene_load_file(&load, path, error);
    return source->scene != NULL;
}

void run_source_close(RunSource *source) {
    scene_release(source->scene);
    history_close(source->history, NULL);
    asset_library_destroy(source->library);
    text_list_free(&source->warnings);
    *source = (RunSource){0};
}

Playback run_source_play(const RunSource *source, const Scene *scene, TaskPool *pool, History *record) {
    Playback playback = {
        .world = world_create(scene, pool),
        .script = source->history,
        .script_run = source->run.run,
        .skips_refused = true,
        .record = record,
    };
    if (record) {
        playback.record_run =
            history_begin_run(record, source->history ? source->run.world : "main", playback.world, 0);
    }
    return playback;
}
