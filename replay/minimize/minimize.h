// Drops bodies, joints, robots, commands and ticks from a run while a condition still comes true.
#pragma once

#include "base/progress.h"
#include "replay/minimize/course.h"

// Set the first members, and zero the rest.
typedef struct Minimizer {
    Parts parts;
    Course course;
    Fault fault;
    int64_t most_ticks;
    TextList kept; // patterns of the names that may not be dropped
    // Keep the static, kinematic and driven bodies that the condition's bodies touch or pass through. Without
    // the floor, anything "falls through the floor", and without the hand, anything is dropped.
    bool keeps_scenery;
    bool keeps_start; // never begin from a later state
    int64_t lead;     // if it is not 0, begin about this many ticks before it goes wrong
    bool is_thorough; // try every part, however many in a row turn out to be needed
    TaskPool *pool;   // or NULL; it never changes the result
    const Cancel *cancel;
    const Progress *progress;

    int64_t original_tick, tick; // when it first comes true, before and now
    int64_t cut_ticks;           // of the beginning, which the scene's state stands for
    size_t trials;
    bool has_skipped; // some parts were never tried alone
} Minimizer;

// Fails with ERROR_CONFLICT if the condition never comes true. If it is cancelled later on, it succeeds with
// the smallest case so far.
bool minimize(Minimizer *minimizer, Error *error);
void minimizer_free(Minimizer *minimizer);
