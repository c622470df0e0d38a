// Measures how far bodies move from where they were in another run.
#pragma once

#include "replay/diff/experiment.h"
#include "sim/formats/documents.h"

typedef struct MotionGauge {
    Gauge gauge;
    ARRAY(int64_t) ticks;     // at which to look, in order; the caller fills and frees it
    const NameFilter *bodies; // that count, or NULL
} MotionGauge;

extern const Gauge motion_gauge;
