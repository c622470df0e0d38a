#include "replay/testing/recording_test.h"

#include "replay/testing/expectation_tracker.h"
#include "replay/testing/illustration.h"
#include "replay/testing/result.h"
#include "replay/verify/verify.h"

// The scene's own test says which refusals are expected.
static bool check_recorded_refusals(RunRef run, const RunInfo *info, json_t *result, Error *error) {
    const Scene *scene = history_scene(run.history, run.run, error);
    TestSpec spec = {0};
    // What a fork shares is told for its parent, unless the budget has dropped that.
    bool has_parent = info->parent > 0 && history_run(run.history, info->parent, &(RunInfo){0}, NULL);
    bool sound = scene && test_spec_read(&spec, scene, NULL, error);
    if (sound) {
        ExpectationTracker tracker;
        tracker_start(&tracker, &spec);
        int64_t from = info->shares_ticks && has_parent ? info->fork_tick + 1 : 0;
        sound = from > info->last_tick ||
                history_events(run.history, run.run, from, info->last_tick, tracker_event, &tracker, error);
        char *name = text_format("refused commands of run %d", run.run);
        tracker_judge_refusals(&tracker, false, result, name);
        free(name);
        tracker_free(&tracker);
    }
    test_spec_free(&spec);
    scene_release(scene);
    return sound;
}

typedef struct RecordingTest {
    History *history;
    const TestOptions *options;
    json_t *result;
} RecordingTest;

static void note_verdict(const RunInfo *info, const Verdict *verdict, void *context) {
    const RecordingTest *test = context;
    char *name = text_format("run %d", info->run);
    TextList lines = {0};
    verdict_describe(verdict, info, &lines);
    if (info->captured) {
        text_list_add(&lines,
                      "to test it, give its scene a \"test\" key, or name it as another test's \"capture\"");
    }
    json_t *check = result_add_check(test->result, name, verdict->status, &lines);
    RunRef run = {test->history, info->run};
    if (verdict->anew) {
        check_explain(check, (RunRef[]){run, {verdict->anew, 1}}, &verdict->comparison, test->options);
    }
    Error error;
    if (verdict->status == CHECK_PASSED && !check_recorded_refusals(run, info, test->result, &error)) {
        result_add_error(test->result, name, &error);
    }
    free(name);
}

void test_recording(const char *path, const TestOptions *options, json_t *result) {
    RunSource source;
    Error error;
    RunList runs = {0};
    if (run_source_open_recording(&source, path, 0, options->limits, &error) &&
        history_check_file(source.history, &error)) {
        history_runs(source.history, &runs);
        VerifyOptions verifying = {.cancel = options->cancel, .progress = options->progress};
        runs_verify(source.history, &runs, &verifying, note_verdict,
                    &(RecordingTest){source.history, options, result});
        error_set(&error, ERROR_INVALID, "%s has no runs", path);
    }
    if (runs.count == 0) {
        result_add_error(result, "recording", &error);
    }
    ARRAY_FREE(&runs);
    run_source_close(&source);
}
