// Runs one test: a scene with a `test` key, or a recording. Any number of threads may do so at once.
#pragma once

#include "render_offscreen/frames/frame_service.h"
#include "replay/testing/result.h"

typedef struct TestOptions {
    bool updates;         // write baselines, instead of comparing with them
    bool wants_pictures;  // of failures, for a report
    const Limits *limits; // but a scene runs under its baseline's world limits, unless it is updated
    FrameService *frames;
    const Cancel *cancel;
    const Progress *progress;
    ExperimentBudget budget; // for each failed check
    List suites;             // of const char *: the paths that were searched, whose baselines share assets
} TestOptions;

// The caller releases the result (result.h). `warnings` receives those of loading the scene, and may be NULL.
json_t *test_run(const char *path, const TestOptions *options, TextList *warnings);
