// Removing many things in a row. Closing the gaps in a world's lists costs by their length, so it is done
// once.
#pragma once

#include "sim/world/world_state.h"

// As world_remove_body and world_remove_joint, but joints and held forces stay listed. Nothing else may use
// the world until world_sweep_removed.
void world_detach_body(World *world, uint32_t id);
void world_detach_joint(World *world, uint32_t id);
void world_sweep_removed(World *world);
