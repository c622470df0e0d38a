// The bodies, robots and joints that a scene opens with.
#pragma once

#include "sim/world/world_state.h"

// Checks that they make a world, and sets the scene's `opening`. Errors have their place.
bool opening_plan(JsonReader *reader, Scene *scene);
// Of all that is finite in the world as it is, shapes and visuals alike.
Bounds opening_bounds(const World *world);
