#include "server/host/recent_snapshots.h"

enum {
    MOST_BODY_STATES = 128 * 1024
};

static void drop_oldest(RecentSnapshots *recent) {
    snapshot_release(recent->ring[recent->oldest]);
    recent->oldest = (recent->oldest + 1) % RECENT_SNAPSHOTS;
    recent->count--;
}

void recent_snapshots_make_room(RecentSnapshots *recent, const Snapshot *like) {
    size_t room = MOST_BODY_STATES / (like->bodies.count + 1);
    room = CLAMP(room, 2, RECENT_SNAPSHOTS);
    while (recent->count >= room) {
        drop_oldest(recent);
    }
}

void recent_snapshots_add(RecentSnapshots *recent, const Snapshot *snapshot) {
    recent_snapshots_make_room(recent, snapshot);
    recent->ring[(recent->oldest + recent->count++) % RECENT_SNAPSHOTS] = snapshot_retain(snapshot);
}

const Snapshot *recent_snapshots_find(const RecentSnapshots *recent, int64_t tick) {
    for (size_t i = recent->count; i-- > 0;) {
        const Snapshot *snapshot = recent->ring[(recent->oldest + i) % RECENT_SNAPSHOTS];
        if (snapshot->tick == tick) {
            return snapshot_retain(snapshot);
        }
    }
    return NULL;
}

void recent_snapshots_clear(RecentSnapshots *recent) {
    while (recent->count > 0) {
        drop_oldest(recent);
    }
}
