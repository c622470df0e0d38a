// One scene's test in progress: what the runner and the checks against its baseline share.
#pragma once

#include "server/replay/source.h"
#include "server/replay/testing/runner.h"
#include "server/replay/testing/watch.h"

#define BASELINE_RECORDING "run.orrery"

typedef struct SceneTest {
    const char *path;
    const TestOptions *options;
    json_t *result;
    Source source;
    TestSpec spec;
    char *folder;      // of the baseline
    History *baseline; // once it has been opened

    RunRef actual;                    // the new run, in a temporary history
    const Snapshot **image_snapshots; // for each golden image; NULL if the run ended first
    // If the baseline's engine is another one, the first tick at which the two runs differ; else -1.
    int64_t foreign_from;
} SceneTest;

// baseline_run.c: the exact and tolerance checks.
void baseline_check_run(SceneTest *test);
bool baseline_update_run(SceneTest *test, Error *error);
// Adds to a failed check how the runs differ, with a picture of the first as a ghost over the second.
void check_explain(json_t *check, const RunRef runs[2], const Comparison *comparison,
                   const TestOptions *options);
// Adds a picture of a tick, if pictures are wanted and can be drawn. `ghost` may be NULL.
void check_illustrate(json_t *check, RunRef run, const RunRef *ghost, int64_t tick, const char *body,
                      const TestOptions *options);

// baseline_images.c
void baseline_check_images(SceneTest *test);
bool baseline_update_images(SceneTest *test, Error *error);
