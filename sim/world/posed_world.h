// Answers about a tick that another engine simulated, from its stored poses alone.
#pragma once

#include "sim/world/world.h"

// A world whose bodies stand exactly where `stored` has them, for rays, conditions and other questions. It
// refuses steps and commands. `events` are those of its tick, and are copied.
World *world_posed(const Snapshot *stored, const Event *events, size_t event_count);

// A copy of `stored` with the contacts that were captured with it. Failing those, it has the nearest point of
// each pair of parts that are within a millimetre and would collide, with no impulses.
const Snapshot *snapshot_with_contacts(const Snapshot *stored);

// What world_contacts, world_touching and world_snapshot do for such a world.
void posed_world_contacts(const World *world, ContactVisitor *visit, void *context);
bool posed_world_touching(const World *world, const BodyState *a, const BodyState *b);
const Snapshot *posed_world_snapshot(const World *world, unsigned flags);
