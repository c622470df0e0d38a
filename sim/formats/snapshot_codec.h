// Snapshots as bytes.
#pragma once

#include "sim/world/snapshot.h"

// A portable, versioned encoding that needs no physics engine to read: the pose track. With `previous`,
// only what differs from it is written, and decoding needs the same `previous`. Contacts are left out.
void snapshot_encode(const Snapshot *snapshot, const Snapshot *previous, Buffer *out);
const Snapshot *snapshot_decode(Cursor *cursor, const Scene *scene, const Snapshot *previous, Error *error);
