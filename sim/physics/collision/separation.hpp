// Distances and casts between convex solids, by Bullet's algorithms.
#pragma once

#include <optional>

#include "sim/physics/shapes/collider.hpp"

namespace physics {

// In metres: the overlap that is left alone; the most that counts as skimming a surface; and the gap within
// which contacts are always kept ready.
constexpr double SLOP = 2e-4;
constexpr double GRAZE = 3 * SLOP;
constexpr double CONTACT_MARGIN = 4e-3;

struct Separation {
    Vector normal;   // from the first solid to the second
    double distance; // negative when they overlap
    Vector point;    // on the first
};

// How far apart they are along one unit axis.
double gap_along(const Solid &a, const Solid &b, const Vector &normal);
// If the point of `a` that is nearest to a face of `b` lies over that face, there is nothing to search for.
// This is the usual way to rest, and it stays exact however large the face is.
std::optional<Separation> rest_on_face(const Solid &a, const Solid &b, const Vector &direction);
// `hint` is a normal that they had lately, or zero.
Separation find_separation(const Solid &a, const Solid &b, const Vector &hint);
Separation find_separation(const Solid &a, const Piece &b);
// The contact normal of two boxes, unless they are further apart than `margin`.
std::optional<Vector> find_box_axis(const Solid &a, const Solid &b, double margin);

struct Impact {
    double fraction;
    Vector point, normal; // on the piece, pointing out of it
};

// What the solid touches at the start stops it only if it moves further in. Skimming is not an impact.
std::optional<Impact> cast_solid(const Solid &solid, const Vector &travel, const Piece &piece);
std::optional<Impact> cast_ray(const Vector &from, const Vector &travel, const Piece &piece);

} // namespace physics
