// Snapshots that are altered to be drawn.
#pragma once

#include "sim/world/snapshot.h"

// A copy of all that a picture shows but for overlays, on `stage`. The caller may change its bodies, and
// releases it.
Snapshot *snapshot_copy_for_drawing(const Snapshot *snapshot, const Stage *stage);
