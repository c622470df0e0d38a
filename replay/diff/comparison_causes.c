// Sets up the search for why the bodies of two runs part.
#include "replay/diff/captured_causes.h"
#include "replay/diff/comparison.h"
#include "replay/diff/motion_gauge.h"

enum {
    // These bound the snapshots that an experiment keeps.
    MOST_SAMPLES = 64,
    MOST_SAMPLED_BODIES = 1 << 20,
};

// Experiments run to the peak of the error, and far enough to see all else that differs.
static int64_t last_tick_of_interest(const Comparison *comparison) {
    if (comparison->worst.tick < 0) {
        return comparison->curve.items[comparison->curve.count - 1].tick;
    }
    return MAX(MAX(comparison->worst.tick, comparison->worst_turn.tick),
               MAX(comparison->variables_tick, comparison->roster.last_tick));
}

static int compare_ticks(const void *a, const void *b) {
    int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

// Ticks that both runs have. The first pairs their bodies.
static void choose_ticks(const Comparison *comparison, int64_t last_tick, MotionGauge *gauge) {
    size_t count = 0;
    while (count < comparison->curve.count && comparison->curve.items[count].tick < last_tick) {
        count++;
    }
    size_t most = CLAMP(MOST_SAMPLED_BODIES / (comparison->most_bodies + 1), 2, MOST_SAMPLES);
    for (size_t i = 0; i < count; i += count / most + 1) {
        ARRAY_PUSH(&gauge->ticks, comparison->curve.items[i].tick);
    }
    const int64_t moments[] = {comparison->first_tick, comparison->variables_tick, comparison->worst.tick,
                               last_tick};
    for (size_t i = 0; i < COUNT_OF(moments); i++) {
        if (moments[i] >= 0) {
            ARRAY_PUSH(&gauge->ticks, moments[i]);
        }
    }
    qsort(gauge->ticks.items, gauge->ticks.count, sizeof(int64_t), compare_ticks);
}

static bool has_lone_bodies(const Roster *roster) {
    const size_t *counts = roster->counts;
    return counts[ROSTER_ADDED] + counts[ROSTER_REMOVED] + counts[ROSTER_ONLY_IN_A] +
               counts[ROSTER_ONLY_IN_B] >
           0;
}

bool comparison_find_causes(Comparison *comparison, const RunRef runs[2], const NameFilter *bodies,
                            const ExperimentBudget *budget, Error *error) {
    if (comparison->divergence == DIVERGENCE_NONE || comparison->divergence == DIVERGENCE_IN_LENGTH) {
        return true;
    }
    MotionGauge gauge = {motion_gauge, .bodies = bodies};
    CauseSearch search = {.budget = budget,
                          .from_tick = comparison->first_tick - 1,
                          .before_tick = comparison->first_tick,
                          .error = comparison->worst.position,
                          .is_measured = comparison->worst.tick >= 0 || comparison->worst_turn.tick >= 0,
                          .suspect = comparison->difference.name};
    if (comparison->ticks_compared > 0) {
        search.gauge = &gauge.gauge;
        search.before_tick = last_tick_of_interest(comparison);
        choose_ticks(comparison, search.before_tick, &gauge);
    }
    if (search.gauge && has_lone_bodies(&comparison->roster)) {
        motion_gauge_find_shared(&gauge, runs);
    }
    bool is_done = causes_find(runs, search, &comparison->causes, error);
    ARRAY_FREE(&gauge.ticks);
    map_free(&gauge.shared);
    if (is_done && comparison->has_capture && comparison->divergence == DIVERGENCE_IN_STATE) {
        is_done = captured_causes_add(runs, comparison->first_tick, &comparison->causes, error);
    }
    return is_done;
}
