// Where two colliders touch, or are about to.
#pragma once

#include <vector>

#include "sim/physics/collision/separation.hpp"

namespace physics {

constexpr int MAX_POINTS = 4;
constexpr size_t MAX_PATCHES = 16;

struct PatchPoint {
    Vector position; // on the first collider
    double distance;
};

// Points that share a normal, which points from the first collider to the second.
struct Patch {
    Vector normal;
    PatchPoint points[MAX_POINTS];
    int count;

    const PatchPoint &deepest() const;
};

struct Encounter {
    double margin;   // points further apart are left out
    Vector travel;   // of the first collider in this substep, as the second sees it
    Vector hint;     // the normal that they last had, or zero
    bool is_pressed; // along the hint
    bool is_scenery; // the second cannot be pushed, and may be one tile of a floor
};

// Leaves `patch.count` at 0 if they are too far apart.
void find_patch(const Solid &solid, const Piece &piece, const Encounter &encounter, Patch &patch);
// Replaces `patches` with at most MAX_PATCHES. Only the convex parts of `a` take part.
void find_patches(const Collider &a, const Transform &pose_a, const Collider &b, const Transform &pose_b,
                  const Encounter &encounter, std::vector<Patch> &patches);
// Keeps the deepest point and those that give the widest support.
void choose_points(const PatchPoint *points, size_t count, Patch &patch);

// Visits each convex part of `a` with each piece of `b` that may be within `margin` of it.
void visit_near_pieces(const Collider &a, const Transform &pose_a, const Collider &b, const Transform &pose_b,
                       double margin, Callback<const Solid &, const Piece &> visitor);

} // namespace physics
