// Where two colliders touch, or are about to.
#pragma once

#include <vector>

#include "sim/physics/collision/near_triangles.hpp"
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
    // The part of the margin that holds in every direction: the resting gap, and how far spin takes the
    // surfaces. A point beyond this plus the travel along its normal cannot be reached, and may be left out.
    double leeway = UNLIMITED;

    Reach reach() const {
        return {margin, leeway, travel};
    }
};

// Leaves `patch.count` at 0 if they are too far apart. A triangle is judged alone, so it may give a patch
// that others of its surface would hide.
void find_patch(const Solid &solid, const Piece &piece, const Encounter &encounter, Patch &patch);
// Replaces `patches` with at most MAX_PATCHES. Only the convex parts of `a` take part.
void find_patches(const Collider &a, const Transform &pose_a, const Collider &b, const Transform &pose_b,
                  const Encounter &encounter, CollisionCache &cache, std::vector<Patch> &patches);
// Visits the patch of each convex part of `a` with each piece of `b`, which find_patches would merge.
void visit_patches(const Collider &a, const Transform &pose_a, const Collider &b, const Transform &pose_b,
                   const Encounter &encounter, CollisionCache &cache, Callback<const Patch &> visitor);
// Keeps the deepest point and those that give the widest support.
void choose_points(const PatchPoint *points, size_t count, Patch &patch);

// Visits each convex part of `a` with each piece of `b` that may be within `margin` of it.
void visit_near_pieces(const Collider &a, const Transform &pose_a, const Collider &b, const Transform &pose_b,
                       double margin, Callback<const Solid &, const Piece &> visitor);

} // namespace physics
