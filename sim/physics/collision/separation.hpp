// Distances and casts between convex solids.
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

// The widest gap that may close in a step, for each normal.
struct Reach {
    double margin = UNLIMITED; // the most, in any direction
    double leeway = UNLIMITED; // the part that does not depend on the direction
    Vector travel{};

    double along(const Vector &normal) const {
        return std::min(margin, leeway + std::max(0.0, dot(travel, normal)));
    }
};

// How far apart they are along one unit axis.
inline double gap_along(const Solid &a, const Solid &b, const Vector &normal) {
    return -b.extent(-normal) - a.extent(normal);
}

// `hint` is a normal that they had lately, or zero. Solids that are out of reach may get any normal that
// shows it, with the gap along that.
Separation find_separation(const Solid &a, const Solid &b, const Vector &hint, const Reach &reach = {});
Separation find_separation(const Solid &a, const Piece &b);

struct SeparatingAxis {
    Vector normal; // from the first solid to the second
    double gap;
};

// The contact normal of two boxes, or else any axis along which they are out of reach.
SeparatingAxis find_box_axis(const Solid &a, const Solid &b, const Reach &reach);

struct Impact {
    double fraction;
    Vector point, normal; // on the piece, pointing out of it
};

// What the solid touches at the start stops it only if it moves further in. Skimming is not an impact.
std::optional<Impact> cast_solid(const Solid &solid, const Vector &travel, const Piece &piece);
// Whether cast_solid would find an impact. It is quicker for a solid that is already near.
bool will_strike(const Solid &solid, const Vector &travel, const Piece &piece);
std::optional<Impact> cast_point(const Vector &from, const Vector &travel, const Solid &solid);
// The first impact within that share of the way. It passes out of a solid that it starts in.
std::optional<Impact> cast_ray(const Ray &ray, const Collider &collider, const Transform &pose, double reach);

} // namespace physics
