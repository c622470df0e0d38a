// The bodies, robots and joints that a scene opens with.
#pragma once

#include "sim/world/world_state.h"

// Checks that they make a world. Errors have their place.
bool opening_check(JsonReader *reader, const Scene *scene);
// Adds them to an empty world.
bool opening_add(World *world, Error *error);
// Of all that is finite in the world as it is, shapes and visuals alike.
Bounds opening_bounds(const World *world);
