// The start of a new run, made ready away from any world's thread: for a new world, a fork or a reset.
// These take time, so call them on a worker.
#pragma once

#include "server/host/hosted_world.h"
#include "server/host/live_run.h"

typedef struct Branch Branch;

typedef struct BranchPoint {
    Moment moment; // TICK_NOW keeps the commands that have changed the world since its tick
    bool replays;  // keep the external commands from the moment on
    bool has_seed; // start again with another seed; the tick must be 0
    int64_t seed;
    bool is_for_reset; // so it need not wait for a long tick to end
} BranchPoint;

// `parent` is the run that it replaces, or 0. `pool` may be NULL.
Branch *branch_from_scene(const Scene *scene, int parent, TaskPool *pool, Error *error);
// Takes over a world at any tick. Unless that is 0, the history must be one that keeps no ticks.
Branch *branch_of_simulation(World *world, int parent);
Branch *branch_from_world(HostedWorld *source, const BranchPoint *point, const Cancel *cancel, Error *error);
// Accepts NULL.
void branch_destroy(Branch *branch);

// Records the new run and moves the branch's world into `live`. This is quick.
bool branch_start(Branch *branch, History *history, const char *world_name, LiveRun *live, Error *error);
