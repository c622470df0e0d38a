#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/file.h"
#include "base/path.h"
#include "replay/testing/illustration.h"
#include "replay/testing/scene_test.h"
#include "sim/fingerprint.h"

static const char *const labels[] = {"the baseline", "this run"};

// Returns whether it has explained the difference.
static bool check_exact(SceneTest *test, const RunRef runs[2], const RunInfo *baseline,
                        const Comparison *comparison) {
    TextList lines = {0};
    CheckStatus status = comparison->divergence == DIVERGENCE_NONE ? CHECK_PASSED : CHECK_FAILED;
    if (!baseline->exact) {
        status = CHECK_CANNOT_JUDGE;
        text_list_add(&lines, "the baseline is from engine %s and this is %s, so their hashes prove nothing",
                      baseline->engine, engine_fingerprint());
        text_list_add(&lines,
                      "to go on: test with the baseline's engine, give the test a \"tolerance\" or an "
                      "\"expect\" instead, or accept this engine with --update");
    }
    comparison_describe(comparison, labels, &lines);
    json_t *check = result_add_check(test->result, "exact", status, &lines);
    if (comparison->divergence != DIVERGENCE_NONE) {
        check_explain(check, runs, comparison, test->options);
    }
    return comparison->divergence != DIVERGENCE_NONE;
}

static CheckStatus judge_tolerance(const Comparison *comparison, Tolerance tolerance, TextList *lines) {
    const Milestone *beyond = &comparison->beyond_tolerance;
    if (beyond->tick >= 0 && isinf(beyond->position)) {
        text_list_add(lines, "at tick %" PRId64 " only one run has \"%s\"", beyond->tick, beyond->body);
    } else if (beyond->tick >= 0) {
        bool is_position = tolerance.position >= 0 && beyond->position > tolerance.position;
        text_list_add(lines, "at tick %" PRId64 ", \"%s\" is %.3g %s from the baseline, and %.3g is allowed",
                      beyond->tick, beyond->body, is_position ? beyond->position : beyond->rotation,
                      is_position ? "m" : "rad", is_position ? tolerance.position : tolerance.rotation);
    } else if (comparison->last_ticks[0] != comparison->last_ticks[1]) {
        text_list_add(lines, "the baseline has another length");
    } else if (comparison->divergence != DIVERGENCE_NONE && comparison->ticks_compared == 0) {
        text_list_add(lines, "the baseline is from another engine and has no poses to compare with: "
                             "give the test \"poses\", and run --update");
        return CHECK_CANNOT_JUDGE;
    } else {
        text_list_add(lines, "at most %.3g m and %.3g rad from the baseline", comparison->worst.position,
                      comparison->worst_rotation);
        return CHECK_PASSED;
    }
    return CHECK_FAILED;
}

static void check_tolerance(SceneTest *test, const RunRef runs[2], const Comparison *comparison,
                            bool is_explained) {
    TextList lines = {0};
    CheckStatus status = judge_tolerance(comparison, test_spec_tolerance(&test->spec), &lines);
    bool explains = status != CHECK_PASSED && !is_explained;
    if (explains) {
        comparison_describe(comparison, labels, &lines);
    }
    json_t *check = result_add_check(test->result, "tolerance", status, &lines);
    if (explains) {
        check_explain(check, runs, comparison, test->options);
    }
}

static bool compare_with(SceneTest *test, History *history, Error *error) {
    RunRef runs[2] = {{history, 1}, test->actual};
    Tolerance tolerance = test_spec_tolerance(&test->spec);
    RunInfo baseline;
    Comparison comparison = {0};
    bool compared =
        history_run(history, 1, &baseline, error) &&
        runs_compare(runs, &tolerance, test->options->cancel, test->options->progress, &comparison, error);
    if (compared) {
        bool is_explained = test->spec.exact && check_exact(test, runs, &baseline, &comparison);
        if (test->spec.has_tolerance) {
            check_tolerance(test, runs, &comparison, is_explained);
        }
        if (!baseline.exact && comparison.divergence != DIVERGENCE_NONE) {
            test->foreign_from = comparison.first_tick;
        }
    }
    comparison_free(&comparison);
    return compared;
}

// The baseline stays open for the images, which ask it what has changed.
static void open_baseline(SceneTest *test, const char *path, Error *error) {
    if (!test->baseline) {
        test->baseline = history_open(path, &(HistoryOptions){.library = test->source.library}, error);
    }
}

static bool is_of_this_scene_and_engine(const SceneTest *test, History *history, RunInfo *info) {
    return history_run(history, 1, info, NULL) && info->exact &&
           history_run_is_of(history, 1, test->source.scene);
}

Limits baseline_limits(const SceneTest *test) {
    Limits limits = *test->options->limits;
    if (!test->options->updates) {
        char *path = path_join(test->folder, BASELINE_RECORDING);
        history_adopt_limits(path, 1, &limits);
        free(path);
    }
    return limits;
}

bool baseline_open_if_same_work(SceneTest *test) {
    if (test->source.history) {
        return false;
    }
    char *path = path_join(test->folder, BASELINE_RECORDING);
    Error ignored;
    open_baseline(test, path, &ignored);
    free(path);
    RunInfo info;
    BatchList batches = {0};
    bool is_same = test->baseline && is_of_this_scene_and_engine(test, test->baseline, &info) &&
                   info.last_tick == test->spec.ticks &&
                   history_batches(test->baseline, 1, 0, info.last_tick, &batches, &ignored) &&
                   batches.count == 0;
    batch_list_free(&batches);
    return is_same;
}

void baseline_check_run(SceneTest *test) {
    char *path = path_join(test->folder, BASELINE_RECORDING);
    Error error;
    if (file_exists(path)) {
        open_baseline(test, path, &error);
        if (!test->baseline || !compare_with(test, test->baseline, &error)) {
            result_add_error(test->result, "baseline", &error);
        }
    } else {
        TextList lines = {0};
        text_list_add(&lines, "%s is missing: make it with `orrery test --update %s`", path, test->path);
        result_add_check(test->result, "baseline", CHECK_FAILED, &lines);
    }
    free(path);
}

// A recording's bytes depend on when its commits fell, so one that says the same is left as it is.
static bool is_up_to_date(SceneTest *test, const char *path) {
    Error ignored;
    History *history = history_open(path, &(HistoryOptions){.library = test->source.library}, &ignored);
    RunInfo info;
    Comparison comparison = {0};
    bool is_same = history && is_of_this_scene_and_engine(test, history, &info) &&
                   memcmp(&info.limits, &test->source.scene->limits->world, sizeof info.limits) == 0 &&
                   history_check_file(history, NULL) &&
                   runs_compare((RunRef[]){{history, 1}, test->actual}, NULL, test->options->cancel,
                                test->options->progress, &comparison, &ignored) &&
                   comparison.divergence == DIVERGENCE_NONE;
    comparison_free(&comparison);
    history_close(history, NULL);
    return is_same;
}

bool baseline_update_run(SceneTest *test, Error *error) {
    char *path = path_join(test->folder, BASELINE_RECORDING);
    bool is_current = is_up_to_date(test, path);
    if (!is_current) {
        json_object_set_new(test->result, "updated", json_true());
        is_current =
            file_make_folders(test->folder, error) && history_copy(test->actual.history, path, error);
    }
    free(path);
    return is_current;
}
