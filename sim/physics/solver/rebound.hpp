// Keeps a bounce from gaining energy. Newton's law of restitution can gain some where friction or several
// points act at once (Kane's example; see Stronge, "Impact Mechanics", 2000), so an island takes only as much
// of its rebound as it has the energy for.
#pragma once

#include "sim/physics/solver/slots.hpp"

namespace physics {

// Sets `rebound_share` in the bodies of the islands, which are sorted: how far each goes from its `solved`
// velocity to its `rebounding` one. Their `travel` is final, and their velocities are still those that the
// span began with.
void share_rebounds(const IslandGroup &group, const std::vector<uint32_t> &islands, const SlotList &solved,
                    const SlotList &rebounding, double substep);

} // namespace physics
