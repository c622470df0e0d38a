// A solid that would skim past an edge, no deeper than resting bodies lie, must not be stopped by it.
#pragma once

#include "sim/physics/collision/contact.hpp"

namespace physics {

// If the solid would only skim the piece, turns the patch to the normal that they will have, or empties it.
void avoid_graze(const Solid &a, const Piece &piece, const Encounter &encounter, Patch &patch);

} // namespace physics
