// The tiny changes with which a sweep finds out how fragile an outcome is.
#pragma once

#include "sim/world/world.h"

// Moves each free body and robot joint by a random amount, up to `size` along each axis.
bool world_perturb(World *world, int64_t trial, double size, Error *error);
