// A span's few passes leave each contact as soft as a spring of about m / h², where m is the mass of its
// lighter body and h the substep. A tower of such springs buckles under its own weight, as a column does
// (Greenhill's problem), when
//
//     (g h² / W) (M / m) (H / W)²
//
// passes about 3, a figure found on towers of cubes and of planks. M is the tower's mass, H its height and W
// its least width. A fine island has all the passes in each substep, and stands far taller.
//
// The test goes by shape and mass alone. One that went by the load would change pace as the tower sways, and
// pump it.
#pragma once

#include "sim/physics/world/world.hpp"

namespace physics {

// Marks as fine the cohort's islands that come near to buckling.
void refine_towers(World &world);

} // namespace physics
