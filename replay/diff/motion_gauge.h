// Measures how far bodies move from where they were in another run.
#pragma once

#include "replay/diff/experiment.h"
#include "sim/formats/documents.h"

typedef struct MotionGauge {
    Gauge gauge;
    ARRAY(int64_t) ticks;     // at which to look, in order; the caller fills and frees it
    const NameFilter *bodies; // that count, or NULL
    Map shared;               // by name, the only bodies that count; empty for all
} MotionGauge;

extern const Gauge motion_gauge;

// Fills `shared`, which the caller frees, with the bodies that both runs have at one of the ticks. What moves
// any other body, such as the joint that went with it, is no cause of their error.
void motion_gauge_find_shared(MotionGauge *gauge, const RunRef runs[2]);
