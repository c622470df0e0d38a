// One scene's test in progress: what the runner and the checks against its baseline share.
#pragma once

#include "replay/run_source.h"
#include "replay/testing/expectation_tracker.h"
#include "replay/testing/runner.h"

#define BASELINE_RECORDING "run.orrery"

typedef struct SceneTest {
    const char *path;
    const TestOptions *options;
    json_t *result;
    RunSource source;
    TestSpec spec;
    char *folder;      // of the baseline
    History *baseline; // once it has been opened

    RunRef actual;                // the new run: in a temporary history, or the baseline if it is alike
    FrameContent *image_contents; // for each golden image; with no snapshot if the run ended first
    // If the baseline's engine is another one, the first tick at which the two runs differ; else -1.
    int64_t foreign_from;

    // The check of the first expectation that failed, or NULL, and the moving bodies that it names.
    json_t *breach;
    TextList breach_bodies;
} SceneTest;

// baseline_run.c: the exact and tolerance checks.
extern const char *const baseline_labels[2];
// Sets `baseline`, unless it is open already.
bool baseline_open(SceneTest *test, Error *error);
// The limits to run the scene under.
Limits baseline_limits(const SceneTest *test);
// Whether the baseline is this engine's whole run of this very scene, with no external commands. It may leave
// the baseline open either way.
bool baseline_open_if_same_work(SceneTest *test);
void baseline_check_run(SceneTest *test);

// breach_causes.c: tells why `breach` failed, unless another check has. The baseline is open.
bool breach_explain(SceneTest *test, Error *error);

// baseline_update.c: call it after baseline_update_images.
bool baseline_update_run(SceneTest *test, Error *error);

// baseline_images.c
void baseline_check_images(SceneTest *test);
bool baseline_update_images(SceneTest *test, Error *error);
