#include <inttypes.h>
#include <math.h>

#include "base/file.h"
#include "base/path.h"
#include "replay/testing/illustration.h"
#include "replay/testing/scene_test.h"
#include "sim/fingerprint.h"

const char *const baseline_labels[2] = {"the baseline", "this run"};

// A capture's baseline is an earlier capture, and the engine's changes are what its test is for.
static bool is_of_another_engine(const SceneTest *test, const RunInfo *baseline) {
    return !baseline->exact && !test->source.run.captured;
}

// Returns whether it has explained the difference.
static bool check_exact(SceneTest *test, const RunRef runs[2], const RunInfo *baseline,
                        const Comparison *comparison) {
    TextList lines = {0};
    CheckStatus status = comparison->divergence == DIVERGENCE_NONE ? CHECK_PASSED : CHECK_FAILED;
    if (is_of_another_engine(test, baseline)) {
        status = CHECK_CANNOT_JUDGE;
        text_list_add(&lines, "the baseline is from engine %s and this is %s, so their hashes prove nothing",
                      baseline->engine, engine_fingerprint());
        text_list_add(&lines,
                      "to go on: test with the baseline's engine, give the test a \"tolerance\" or an "
                      "\"expect\" instead, or accept this engine with --update");
    }
    comparison_describe(comparison, baseline_labels, &lines);
    json_t *check = result_add_check(test->result, "exact", status, &lines);
    if (status != CHECK_PASSED) {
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
        double distance = is_position ? beyond->position : beyond->rotation;
        double allowed = is_position ? tolerance.position : tolerance.rotation;
        text_list_add(lines, "at tick %" PRId64 ", \"%s\" is %.3g %s from the baseline, and %.3g is allowed",
                      beyond->tick, beyond->body, distance, is_position ? "m" : "rad", allowed);
    } else if (comparison->last_ticks[0] != comparison->last_ticks[1]) {
        text_list_add(lines, "the baseline has another length");
    } else if (comparison->divergence != DIVERGENCE_NONE && comparison->ticks_compared == 0) {
        text_list_add(lines, "the baseline is from another engine and has no poses to compare with: "
                             "give the test \"poses\", and run --update");
        return CHECK_CANNOT_JUDGE;
    } else {
        text_list_add(lines, "at most %.3g m and %.3g rad from the baseline", comparison->worst.position,
                      comparison->worst_turn.rotation);
        return CHECK_PASSED;
    }
    return CHECK_FAILED;
}

static bool is_within(const Comparison *comparison, Tolerance tolerance) {
    TextList lines = {0};
    CheckStatus status = judge_tolerance(comparison, tolerance, &lines);
    text_list_free(&lines);
    return status == CHECK_PASSED;
}

static void check_tolerance(SceneTest *test, const RunRef runs[2], const Comparison *comparison,
                            bool is_explained) {
    TextList lines = {0};
    CheckStatus status = judge_tolerance(comparison, test_spec_tolerance(&test->spec), &lines);
    bool explains = status != CHECK_PASSED && !is_explained;
    if (explains) {
        comparison_describe(comparison, baseline_labels, &lines);
    } else if (status == CHECK_PASSED) {
        roster_describe(&comparison->roster, baseline_labels, &lines);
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
    const TestOptions *options = test->options;
    Comparison comparison = {0}, of_all = {0};
    bool compared = history_run(history, 1, &baseline, error) &&
                    runs_compare(runs, &tolerance, options->cancel, options->progress, &comparison, error);
    // An exact check is about every body, and a tolerance may be about some.
    bool is_wider = test->spec.exact && tolerance.bodies.count > 0;
    Comparison *explained = is_wider ? &of_all : &comparison;
    compared = compared &&
               (!is_wider || runs_compare(runs, NULL, options->cancel, options->progress, &of_all, error));
    if (compared && (test->spec.exact || (test->spec.has_tolerance && !is_within(&comparison, tolerance)))) {
        compared = comparison_find_causes(explained, runs, is_wider ? NULL : &tolerance.bodies,
                                          &options->budget, error);
    }
    if (compared) {
        bool is_explained = test->spec.exact && check_exact(test, runs, &baseline, explained);
        if (test->spec.has_tolerance) {
            check_tolerance(test, runs, &comparison, is_explained);
        }
        if (is_of_another_engine(test, &baseline) && comparison.divergence != DIVERGENCE_NONE) {
            test->foreign_from = comparison.first_tick;
        }
    }
    comparison_free(&comparison);
    comparison_free(&of_all);
    return compared;
}

// The baseline stays open for the images, which ask it what has changed.
bool baseline_open(SceneTest *test, Error *error) {
    if (!test->baseline) {
        char *path = path_join(test->folder, BASELINE_RECORDING);
        test->baseline = history_open(path, &(HistoryOptions){.library = test->source.library}, error);
        free(path);
    }
    return test->baseline != NULL;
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
    Error ignored;
    RunInfo info;
    BatchList batches = {0};
    bool is_same =
        baseline_open(test, &ignored) && is_of_this_scene_and_engine(test, test->baseline, &info) &&
        info.last_tick == test->spec.ticks &&
        history_batches(test->baseline, 1, 0, info.last_tick, &batches, &ignored) && batches.count == 0;
    batch_list_free(&batches);
    return is_same;
}

void baseline_check_run(SceneTest *test) {
    char *path = path_join(test->folder, BASELINE_RECORDING);
    Error error;
    if (file_exists(path)) {
        if (!baseline_open(test, &error) || !compare_with(test, test->baseline, &error) ||
            !breach_explain(test, &error)) {
            result_add_error(test->result, "baseline", &error);
        }
    } else {
        TextList lines = {0};
        text_list_add(&lines, "%s is missing: make it with `orrery test --update %s`", path, test->path);
        result_add_check(test->result, "baseline", CHECK_FAILED, &lines);
    }
    free(path);
}
