// The searches that find_separation chooses among.
#pragma once

#include "sim/physics/collision/separation.hpp"

namespace physics {

inline double total_rounding(const Solid &a, const Solid &b) {
    return a.shape->rounding + b.shape->rounding;
}

Vector nearest_on_triangle(const Vector *corners, const Vector &point);

struct Descent {
    Separation separation;
    bool settled; // no nearby normal is better, or the solids are out of reach
};

// From the unit normal `start` to the best one near it, which is the best of all if the cores are apart.
// Neither solid may be curved, here or in the next.
Descent descend(const Solid &a, const Solid &b, const Vector &start, const Reach &reach);
// The normal along which cores that overlap do so least.
Vector find_least_overlap(const Solid &a, const Solid &b);
// For any two solids.
Separation separate_curved(const Solid &a, const Solid &b, const Vector &hint);

} // namespace physics
