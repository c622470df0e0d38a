// The flat arrays of orrery.h, from a snapshot or straight from a world.
#pragma once

#include "library/orrery.h"
#include "sim/world/world.h"

enum {
    QUANTITY_COUNT = ORRERY_SENSOR_VALUES + 1
};

// One of the two.
typedef struct Subject {
    const Snapshot *snapshot;
    const World *world;
} Subject;

// Gives how many floats there are. `values` has room for them all, or is NULL.
size_t quantity_read(Subject subject, OrreryQuantity quantity, float *values);
