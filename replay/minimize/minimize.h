// Drops bodies, joints, robots, commands and ticks from a run while a condition still comes true.
#pragma once

#include "base/progress.h"
#include "replay/minimize/parts.h"
#include "sim/features/rules/condition.h"

typedef struct Minimizer {
    Parts parts;
    AssetLibrary *library;
    const Condition *condition;
    bool counts_halts; // a world that halts has gone wrong too
    int64_t most_ticks;
    // Keep the static bodies that the condition's bodies touch or pass through. Without the floor, anything
    // "falls through the floor".
    bool keeps_scenery;
    const Cancel *cancel;
    const Progress *progress;

    int64_t original_tick, tick; // when it first comes true, before and now
    size_t trials;
    bool had_refusals; // if the original had none, a smaller case may have none
} Minimizer;

// Fails with ERROR_CONFLICT if the condition never comes true. If it is cancelled later on, it succeeds with
// the smallest case so far.
bool minimize(Minimizer *minimizer, Error *error);
