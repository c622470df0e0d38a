#include "replay/testing/expectation_tracker.h"

#include <inttypes.h>

#include "replay/testing/result.h"
#include "sim/world/feature.h"

enum {
    MOST_SURPRISES = 10
};

void tracker_start(ExpectationTracker *tracker, const TestSpec *spec) {
    *tracker = (ExpectationTracker){.spec = spec,
                                    .last_tick = -1,
                                    .outcomes = NEW_ARRAY(ExpectationOutcome, spec->expectations.count),
                                    .refusal_was_seen = NEW_ARRAY(bool, spec->refusals.count),
                                    .pattern_was_matched = NEW_ARRAY(bool, spec->tolerance.bodies.count)};
    for (size_t i = 0; i < spec->expectations.count; i++) {
        tracker->outcomes[i].tick = -1;
        name_check_start(&tracker->outcomes[i].names,
                         ((const Expectation *)spec->expectations.items)[i].condition);
    }
}

bool tracker_event(const Event *event, void *context) {
    ExpectationTracker *tracker = context;
    if (event->type != EVENT_REFUSED) {
        return true;
    }
    int64_t stamp = event->tick - 1;
    const ExpectedRefusal *refusals = tracker->spec->refusals.items;
    bool is_expected = false;
    for (size_t i = 0; i < tracker->spec->refusals.count; i++) {
        if (text_matches(event->a, refusals[i].op) && (refusals[i].tick < 0 || refusals[i].tick == stamp)) {
            tracker->refusal_was_seen[i] = is_expected = true;
        }
    }
    if (!is_expected && tracker->surprise_count++ < MOST_SURPRISES) {
        text_list_add(&tracker->surprises, "%s at tick %" PRId64 " was refused: %s", event->a, stamp,
                      event->detail ? event->detail : "");
    }
    return true;
}

// The first tick at which its condition has this value decides an expectation.
static bool deciding_value(const Expectation *expectation) {
    return expectation->kind == EXPECT_EVENTUALLY || expectation->kind == EXPECT_NEVER;
}

static void match_patterns(ExpectationTracker *tracker, const World *world) {
    const char *const *patterns = tracker->spec->tolerance.bodies.items;
    for (size_t i = 0; i < tracker->spec->tolerance.bodies.count; i++) {
        BodyCursor cursor = {0};
        for (const BodyState *state;
             !tracker->pattern_was_matched[i] && (state = body_table_next(&world->bodies, &cursor));) {
            tracker->pattern_was_matched[i] = text_matches(state->body->name, patterns[i]);
        }
    }
}

bool tracker_check_patterns(const ExpectationTracker *tracker, Error *error) {
    const char *const *patterns = tracker->spec->tolerance.bodies.items;
    for (size_t i = 0; i < tracker->spec->tolerance.bodies.count; i++) {
        if (!tracker->pattern_was_matched[i]) {
            return error_set(
                error, ERROR_INVALID,
                "tolerance.bodies[%zu]: \"%s\" matches no body in the whole run (a robot's links "
                "are \"NAME/*\")",
                i, patterns[i]);
        }
    }
    return true;
}

void tracker_tick(ExpectationTracker *tracker, const World *world) {
    int64_t tick = tracker->last_tick = world_tick(world);
    const Expectation *expectations = tracker->spec->expectations.items;
    for (size_t i = 0; i < tracker->spec->expectations.count; i++) {
        const Expectation *expectation = &expectations[i];
        ExpectationOutcome *outcome = &tracker->outcomes[i];
        name_check_look(&outcome->names, world);
        bool is_due = tick >= expectation->from && tick <= expectation->to;
        outcome->was_tried |= is_due;
        if (outcome->tick < 0 && is_due &&
            condition_holds(expectation->condition, world) == deciding_value(expectation)) {
            outcome->tick = tick;
        }
    }
    match_patterns(tracker, world);
    size_t count = 0;
    const Event *events = world_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        tracker_event(&events[i], tracker);
    }
}

void tracker_free(ExpectationTracker *tracker) {
    for (size_t i = 0; i < tracker->spec->expectations.count; i++) {
        name_check_free(&tracker->outcomes[i].names);
    }
    free(tracker->outcomes);
    free(tracker->refusal_was_seen);
    free(tracker->pattern_was_matched);
    text_list_free(&tracker->surprises);
}

bool tracker_expectation_holds(const ExpectationTracker *tracker, size_t index, TextList *lines) {
    const Expectation *expectation = &((const Expectation *)tracker->spec->expectations.items)[index];
    const ExpectationOutcome *outcome = &tracker->outcomes[index];
    const char *text = expectation->texts[expectation->kind];
    bool is_awaited = expectation->kind == EXPECT_EVENTUALLY;
    if (outcome->names.missing_count > 0) {
        text_list_add_once(lines, "%s", outcome->names.doubt.message);
        return false;
    }
    if (outcome->tick >= 0) {
        text_list_add_once(lines, "`%s` is %s at tick %" PRId64, text,
                           deciding_value(expectation) ? "true" : "false", outcome->tick);
        return is_awaited;
    }
    if (tracker->last_tick < expectation->to) {
        text_list_add_once(lines, "the run ended first, at tick %" PRId64, tracker->last_tick);
        return false;
    }
    if (!outcome->was_tried) {
        text_list_add_once(lines, "the capture has no pose from tick %" PRId64 " to %" PRId64,
                           expectation->from, expectation->to);
        return false;
    }
    if (is_awaited) {
        text_list_add_once(lines, "`%s` is false at every tick from %" PRId64 " to %" PRId64, text,
                           expectation->from, expectation->to);
    }
    return !is_awaited;
}

bool tracker_refusals_hold(const ExpectationTracker *tracker, bool needs_all, TextList *lines) {
    bool holds = tracker->surprise_count == 0;
    for (size_t i = 0; i < tracker->surprises.count; i++) {
        text_list_add_once(lines, "%s", tracker->surprises.items[i]);
    }
    if (tracker->surprise_count > MOST_SURPRISES) {
        text_list_add_once(lines, "and %zu more", tracker->surprise_count - MOST_SURPRISES);
    }
    const ExpectedRefusal *refusals = tracker->spec->refusals.items;
    for (size_t i = 0; needs_all && i < tracker->spec->refusals.count; i++) {
        if (!tracker->refusal_was_seen[i]) {
            text_list_add_once(lines, "refused[%zu] expects %s to be refused, and it was not", i,
                               refusals[i].op);
            holds = false;
        }
    }
    return holds;
}

void tracker_judge_refusals(const ExpectationTracker *tracker, bool needs_all, json_t *result,
                            const char *name) {
    TextList lines = {0};
    bool holds = tracker_refusals_hold(tracker, needs_all, &lines);
    if (!holds || tracker->spec->refusals.count > 0) {
        result_add_check(result, name, holds ? CHECK_PASSED : CHECK_FAILED, &lines);
    }
}
