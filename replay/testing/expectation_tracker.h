// Follows a run tick by tick, and judges a test's expectations and refusals.
#pragma once

#include "replay/testing/name_check.h"
#include "replay/testing/test_spec.h"

typedef struct ExpectationOutcome {
    int64_t tick;   // the first that decided it, or -1
    bool was_tried; // at some tick; a capture may have none of its ticks
    NameCheck names;
} ExpectationOutcome;

typedef struct ExpectationTracker {
    const TestSpec *spec;
    int64_t last_tick;
    ExpectationOutcome *outcomes; // one for each expectation
    bool *refusal_was_seen;       // one for each expected refusal
    TextList surprises;           // the first few refusals that were not expected
    size_t surprise_count;
    bool *pattern_was_matched; // one for each of the tolerance's `bodies`
} ExpectationTracker;

void tracker_start(ExpectationTracker *tracker, const TestSpec *spec);
// Call at each tick that there is a state for, in order.
void tracker_tick(ExpectationTracker *tracker, const World *world);
// For a run that is read instead of simulated. It suits history_events.
EventVisit tracker_event;
void tracker_free(ExpectationTracker *tracker);

// Whether the expectation at `index` was met. Adds what happened to `lines`, unless that is NULL.
bool tracker_expectation_holds(const ExpectationTracker *tracker, size_t index, TextList *lines);
// Fails if one of the tolerance's `bodies` never matched a body, and so would let anything pass.
bool tracker_check_patterns(const ExpectationTracker *tracker, Error *error);
// Whether just the expected refusals came. `needs_all` is false to forgive ones that did not.
bool tracker_refusals_hold(const ExpectationTracker *tracker, bool needs_all, TextList *lines);
// The same, as a check of `result`. It adds none if no refusal came and none was expected.
void tracker_judge_refusals(const ExpectationTracker *tracker, bool needs_all, json_t *result,
                            const char *name);
