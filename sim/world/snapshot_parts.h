// For the code that makes snapshots.
#pragma once

#include "sim/world/snapshot.h"

// Has nothing in it yet.
Snapshot *snapshot_start(const Scene *scene, const Stage *stage);
Snapshot *snapshot_copy(const Snapshot *from);
void snapshot_copy_variables(Snapshot *snapshot, const Variable *variables, size_t count);

// Copies the items.
void snapshot_publish(Snapshot *snapshot, const FeatureDataType *type, const void *items, size_t count);
