#pragma once

#include "library/orrery.h"
#include "sim/world/snapshot.h"

// Takes over the snapshot. NULL gives NULL.
OrreryState *state_of_snapshot(const Snapshot *snapshot);
