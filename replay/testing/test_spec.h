// A scene's `test` key (docs/testing.md).
#pragma once

#include "render_offscreen/frames/frame_parameters.h"
#include "replay/diff/comparison.h"
#include "replay/run_source.h"
#include "sim/features/rules/condition.h"

typedef enum ExpectationKind {
    EXPECT_THAT,
    EXPECT_EVENTUALLY,
    EXPECT_ALWAYS,
    EXPECT_NEVER,
    EXPECTATION_KIND_COUNT,
} ExpectationKind;

typedef struct Expectation {
    const char *texts[EXPECTATION_KIND_COUNT]; // as read: all but `kind`'s are NULL
    ExpectationKind kind;
    const Condition *condition;
    int64_t from, to;   // both included
    bool is_open_ended; // `to` was not given
    const char *name;
} Expectation;

typedef struct ExpectedRefusal {
    const char *op; // a pattern
    int64_t tick;   // the command's, or -1 for any
} ExpectedRefusal;

typedef struct GoldenImage {
    const char *name; // of its file, without ".png"
    int64_t tick;
    FrameParameters parameters;
} GoldenImage;

typedef struct ToleranceSpec {
    float position, rotation, rotation_deg; // negative: not given
    List bodies;                            // of const char *
} ToleranceSpec;

typedef struct TestSpec {
    int64_t ticks;
    bool exact;
    bool explains; // it keeps a baseline, if only to find why an expectation fails
    bool has_tolerance;
    ToleranceSpec tolerance;
    List expectations; // of Expectation
    List refusals;     // of ExpectedRefusal
    List images;       // of GoldenImage
    int pose_every;
    const char *replay;  // the path of a recording whose commands to apply, or NULL
    const char *capture; // the path of a capture to judge in place of the scene, or NULL
    Arena arena;
} TestSpec;

extern const Schema test_schema;

// Reads `scene_test_json(scene)`; a scene without one gives a spec with no ticks and no checks. If `path` is
// the scene's own file, errors have their line and column. Free the spec even if this fails.
bool test_spec_read(TestSpec *spec, const Scene *scene, const char *path, Error *error);
// The same for a source's scene. The test of a capture is as long as the capture, unless it says otherwise.
bool test_spec_read_for(TestSpec *spec, const RunSource *source, const char *path, Error *error);
void test_spec_free(TestSpec *spec);

Tolerance test_spec_tolerance(const TestSpec *spec);

// Makes the expectations that ran to the end of the test run to `ticks` instead.
void test_spec_move_end(TestSpec *spec, int64_t ticks);
