// A world that goes on from a tick that another engine simulated: closely, but not bit for bit.
//
// A snapshot gives the bodies, joints, motors and variables. It lacks the world's memory: its held forces and
// inputs, its random numbers, and the state of features such as rules and characters. That is taken from a
// checkpoint or from another world. The physics starts afresh, so sleepers wake and broken joints are gone.
#pragma once

#include "sim/world/world.h"

// `memory` is at what a checkpoint holds after its snapshot. NULL if either makes no sense.
World *world_restart(const Snapshot *stored, Cursor *memory, TaskPool *pool);

// With the memory of `guide`, which is this engine's own attempt at the same tick, and is spoilt. `events`
// are those that the other engine had at that tick.
World *world_restart_guided(const Snapshot *stored, const Event *events, size_t event_count, World *guide,
                            TaskPool *pool, Error *error);
