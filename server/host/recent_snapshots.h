// The last few published ticks of a run, so that reads near the present need no seek. Not thread-safe.
#pragma once

#include "sim/world/snapshot.h"

enum {
    RECENT_SNAPSHOTS = 64
};

// Empty when zeroed.
typedef struct RecentSnapshots {
    const Snapshot *ring[RECENT_SNAPSHOTS];
    size_t oldest, count;
} RecentSnapshots;

// Retains it. A large world keeps fewer.
void recent_snapshots_add(RecentSnapshots *recent, const Snapshot *snapshot);
// Drops now what adding such a snapshot would.
void recent_snapshots_make_room(RecentSnapshots *recent, const Snapshot *like);
// The caller releases it. NULL if that tick is not kept.
const Snapshot *recent_snapshots_find(const RecentSnapshots *recent, int64_t tick);
void recent_snapshots_clear(RecentSnapshots *recent);
