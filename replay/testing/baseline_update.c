// Writes the baseline's recording, unless it says what the run does already.
#include "base/file.h"
#include "base/path.h"
#include "replay/packed_recording.h"
#include "replay/testing/scene_test.h"

static bool has_same_poses(const SceneTest *test) {
    Error ignored;
    const Scene *scene = history_scene(test->baseline, 1, &ignored);
    TestSpec spec = {0};
    bool is_same =
        scene && test_spec_read(&spec, scene, NULL, &ignored) && spec.pose_every == test->spec.pose_every;
    test_spec_free(&spec);
    scene_release(scene);
    return is_same;
}

// Adds nothing if the two have the same hashes, and were made in the same way.
static bool describe_changes(SceneTest *test, TextList *lines, Error *error) {
    const RunRef runs[2] = {{test->baseline, 1}, test->actual};
    const TestOptions *options = test->options;
    RunInfo infos[2];
    Comparison comparison = {0};
    bool is_read = history_check_file(test->baseline, error) &&
                   history_run(test->baseline, 1, &infos[0], error) &&
                   history_run(runs[1].history, runs[1].run, &infos[1], error) &&
                   runs_compare(runs, NULL, options->cancel, options->progress, &comparison, error) &&
                   comparison_find_causes(&comparison, runs, NULL, &options->budget, error);
    if (is_read && comparison.divergence != DIVERGENCE_NONE) {
        comparison_summarize(&comparison, baseline_labels, lines);
        check_add_comparison(test->result, &comparison);
    } else if (is_read && !text_equal(infos[0].engine, infos[1].engine)) {
        text_list_add(lines, "every hash is the same, but the engine was %s", infos[0].engine);
    } else if (is_read && memcmp(&infos[0].limits, &infos[1].limits, sizeof(WorldLimits)) != 0) {
        text_list_add(lines, "every hash is the same, but the limits were others");
    } else if (is_read && !infos[1].captured && !has_same_poses(test)) {
        text_list_add(lines, "every hash is the same, but \"poses\" was another");
    }
    comparison_free(&comparison);
    return is_read;
}

static const char *suite_of(const SceneTest *test) {
    for (size_t i = 0; i < test->options->suites.count; i++) {
        const char *suite = ((const char *const *)test->options->suites.items)[i];
        char *prefix = path_join(suite, "");
        bool holds_test = text_starts_with(test->path, prefix);
        free(prefix);
        if (holds_test) {
            return suite;
        }
    }
    return NULL;
}

bool baseline_update_run(SceneTest *test, Error *error) {
    char *path = path_join(test->folder, BASELINE_RECORDING);
    TextList lines = {0};
    Error fault;
    if (!file_exists(path)) {
        text_list_add(&lines, "it is new");
    } else if (!baseline_open(test, &fault) || !describe_changes(test, &lines, &fault)) {
        text_list_add(&lines, "the former one could not be read: %s", fault.message);
    }
    // New pictures need their scene's looks in the baseline, to be explained by when they next differ.
    bool is_current = lines.count == 0 && !json_has(test->result, "updated");
    if (cancel_requested(test->options->cancel)) {
        is_current = error_set(error, ERROR_CANCELLED, "stopped before the baseline was written");
    } else if (!is_current) {
        is_current = file_make_folders(test->folder, error) &&
                     history_save_packed(test->actual.history, path, suite_of(test), error);
        if (is_current) {
            result_add_changes(test->result, &lines);
        }
    }
    text_list_free(&lines);
    free(path);
    return is_current;
}
