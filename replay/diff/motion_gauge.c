#include "replay/diff/motion_gauge.h"

#include "replay/diff/state_difference.h"
#include "replay/history_cursor.h"

// A turn counts as the way that a point this far from the body's centre goes.
static const double metres_a_radian = 0.1;

typedef ARRAY(const Snapshot *) Samples;

static void *observe(const Gauge *gauge, Experiment *experiment) {
    const MotionGauge *motion = (const MotionGauge *)gauge;
    Samples *samples = NEW(Samples);
    for (size_t i = 0; i < motion->ticks.count && experiment_run_to(experiment, motion->ticks.items[i]);
         i++) {
        ARRAY_PUSH(samples, world_snapshot(experiment->world, 0));
    }
    return samples;
}

static void *recall(const Gauge *gauge, RunRef run) {
    const MotionGauge *motion = (const MotionGauge *)gauge;
    Samples *samples = NEW(Samples);
    Error ignored;
    for (size_t i = 0; i < motion->ticks.count; i++) {
        const Snapshot *snapshot = history_snapshot(run.history, run.run, motion->ticks.items[i],
                                                    HISTORY_PREFER_POSES, NULL, &ignored);
        if (!snapshot) {
            break;
        }
        ARRAY_PUSH(samples, snapshot);
    }
    return samples;
}

static Distance distance(const Gauge *gauge, const void *outcome_a, const void *outcome_b) {
    const MotionGauge *motion = (const MotionGauge *)gauge;
    const Samples *a = outcome_a, *b = outcome_b;
    const Map *shared = motion->shared.count > 0 ? &motion->shared : NULL;
    Distance result = {.shows_otherwise = a->count != b->count};
    BodyPairs pairs = {0};
    for (size_t i = 0; i < MIN(a->count, b->count); i++) {
        const Snapshot *const sides[2] = {a->items[i], b->items[i]};
        if (sides[0]->tick == sides[1]->tick) {
            body_pairs_update(&pairs, sides);
            PoseError error = snapshots_pose_error(sides, &pairs, motion->bodies, shared);
            result.mean += (error.position + metres_a_radian * error.rotation) / (double)motion->ticks.count;
            result.peak = MAX(result.peak, error.position);
            result.shows_otherwise |= error.lone_body || snapshots_differ_in_variables(sides);
        }
    }
    body_pairs_free(&pairs);
    return result;
}

static void forget(void *outcome) {
    Samples *samples = outcome;
    for (size_t i = 0; i < samples->count; i++) {
        snapshot_release(samples->items[i]);
    }
    ARRAY_FREE(samples);
    free(samples);
}

void motion_gauge_find_shared(MotionGauge *gauge, const RunRef runs[2]) {
    Samples *a = recall(&gauge->gauge, runs[0]), *b = recall(&gauge->gauge, runs[1]);
    BodyPairs pairs = {0};
    for (size_t i = 0; i < MIN(a->count, b->count); i++) {
        const Snapshot *const sides[2] = {a->items[i], b->items[i]};
        body_pairs_update(&pairs, sides);
        BodyCursor cursor = {0};
        for (const BodyState *state; (state = body_table_next(&sides[0]->bodies, &cursor));) {
            const BodyState *twin = body_pairs_twin(&pairs, sides, 0, state->body);
            if (twin) {
                map_put_text(&gauge->shared, state->body->name, gauge);
                map_put_text(&gauge->shared, twin->body->name, gauge);
            }
        }
    }
    body_pairs_free(&pairs);
    forget(a);
    forget(b);
}

const Gauge motion_gauge = {"m", observe, recall, distance, forget, .is_of_state = true};
