// The bounds that the default view frames, which are measured at tick 0.
#pragma once

#include "sim/world/world_state.h"

// Of all that is finite in the world as it is, shapes and visuals alike.
Bounds start_bounds_measure(const World *world);
