// A blow runs along a row of elastic balls from one to the next, as in Newton's cradle or a billiard break.
// Solving their contacts all at once would send them off as one lump.
#pragma once

#include "sim/physics/solver/slots.hpp"

namespace physics {

// After the velocities are solved: sets `relayed_velocity` and `is_relaying` in the balls that a blow runs
// through, for the bounce to aim at.
void relay_blows(const std::vector<ContactUse> &contacts, const SlotList &solved);

} // namespace physics
