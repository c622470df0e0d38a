// A rigid body that turns with no torque on it.
#pragma once

#include "sim/physics/geometry.hpp"

namespace physics {

// Both are in the body's principal axes: the spin as they end up, and the turn from where they began.
struct Tumble {
    Vector spin;
    Rotation turn;
};

// Keeps the energy and the angular momentum. Every moment of `inertia` is positive.
Tumble tumble(const Vector &spin, const Vector &inertia, double seconds);

} // namespace physics
