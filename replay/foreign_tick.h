// Worlds at ticks that this engine does not reproduce, made from the pose track.
#pragma once

#include "replay/history.h"

// For questions about the tick of `pose`, which is one of the run's. See posed_world.h.
World *foreign_tick_pose(History *history, int run, const Snapshot *pose, Error *error);
// For going on from it. See restart.h.
World *foreign_tick_restart(History *history, int run, const Snapshot *pose, TaskPool *pool,
                            const Cancel *cancel, Error *error);
