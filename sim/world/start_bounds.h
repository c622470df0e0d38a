// The bounds that the default view frames, which are measured at tick 0.
#pragma once

#include "sim/world/body_table.h"

// Of all that is finite in the bodies as they stand, shapes and visuals alike.
Bounds start_bounds_measure(const BodyTable *bodies);
