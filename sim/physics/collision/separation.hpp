// Distances and casts between convex solids, by Bullet's algorithms.
#pragma once

#include <optional>

#include "sim/physics/shapes/collider.hpp"

namespace physics {

struct Separation {
    Vector normal;   // from the first solid to the second
    double distance; // negative when they overlap
    Vector point;    // on the first
};

// How far apart they are along one unit axis.
double gap_along(const Solid &a, const Solid &b, const Vector &normal);
// `hint` is a normal that they had lately, or zero.
Separation find_separation(const Solid &a, const Solid &b, const Vector &hint);
Separation find_separation(const Solid &a, const Piece &b);
// The contact normal of two boxes, unless they are further apart than `margin`.
std::optional<Vector> find_box_axis(const Solid &a, const Solid &b, double margin);

struct Impact {
    double fraction;
    Vector point, normal; // on the piece, pointing out of it
};

// What the solid touches at the start stops it only if it moves further in.
std::optional<Impact> cast_solid(const Solid &solid, const Vector &travel, const Piece &piece);
std::optional<Impact> cast_ray(const Vector &from, const Vector &travel, const Piece &piece);

} // namespace physics
