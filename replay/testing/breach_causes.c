// Why an expectation that the baseline's run met is no longer met.
#include "replay/testing/scene_test.h"

static bool has_comparison(const json_t *result) {
    const json_t *checks = json_object_get(result, "checks");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        if (json_has(json_array_get(checks, i), "comparison")) {
            return true;
        }
    }
    return false;
}

static void add_explanation(json_t *check, const Comparison *comparison) {
    TextList lines = {0};
    comparison_summarize(comparison, baseline_labels, &lines);
    json_t *texts = json_texts(&lines);
    json_array_extend(json_object_get(check, "lines"), texts);
    json_decref(texts);
    text_list_free(&lines);
    check_add_comparison(check, comparison);
}

bool breach_explain(SceneTest *test, Error *error) {
    if (!test->breach || has_comparison(test->result)) {
        return true;
    }
    const RunRef runs[2] = {{test->baseline, 1}, test->actual};
    const TestOptions *options = test->options;
    const Tolerance subjects = {
        -1, -1, {(const char *const *)test->breach_bodies.items, test->breach_bodies.count}};
    Comparison comparison = {0};
    bool is_compared =
        runs_compare(runs, &subjects, options->cancel, options->progress, &comparison, error) &&
        comparison_find_causes(&comparison, runs, &subjects.bodies, &options->budget, error);
    if (is_compared) {
        add_explanation(test->breach, &comparison);
    }
    comparison_free(&comparison);
    return is_compared;
}
