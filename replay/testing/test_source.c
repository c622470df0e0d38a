#include "replay/testing/test_source.h"

#include "base/path.h"

// `name` is a path from the folder of the scene at `path`.
static bool open_named_history(RunSource *source, const char *path, const char *name, Error *error) {
    char *folder = path_folder(path), *recording = path_join(folder, name);
    source->history = history_open(recording, &(HistoryOptions){.library = source->library}, error);
    free(folder);
    free(recording);
    return source->history && history_run(source->history, 1, &source->run, error);
}

static bool open_named_capture(RunSource *source, const char *path, Error *error) {
    const char *name = json_string_value(json_object_get(scene_test_json(source->scene), "capture"));
    if (!name) {
        return true;
    }
    return open_named_history(source, path, name, error) &&
           (source->run.captured ||
            error_set(error, ERROR_INVALID, "%s is no capture: to run its commands, name it as \"replay\"",
                      name));
}

bool test_open(RunSource *source, TestSpec *spec, const char *path, int run, const Limits *limits,
               Error *error) {
    *spec = (TestSpec){0};
    if (!run_source_open(source, path, run, limits, error)) {
        return false;
    }
    bool is_scene = !source->history;
    if (is_scene && !open_named_capture(source, path, error)) {
        return false;
    }
    if (!test_spec_read_for(spec, source, is_scene ? path : NULL, error)) {
        return false;
    }
    if (!spec->replay || !is_scene) {
        return true;
    }
    return open_named_history(source, path, spec->replay, error) &&
           (!source->run.captured ||
            error_set(error, ERROR_INVALID,
                      "%s is a capture, with no commands to replay: name it as \"capture\"", spec->replay));
}

bool test_open_to_simulate(RunSource *source, TestSpec *spec, const char *path, int run, const Limits *limits,
                           Error *error) {
    if (!test_open(source, spec, path, run, limits, error)) {
        return false;
    }
    if (!run_check_not_captured(&source->run, "this command", error)) {
        error->kind = ERROR_INVALID; // of the operand, and no outcome of a run
        return false;
    }
    return true;
}
