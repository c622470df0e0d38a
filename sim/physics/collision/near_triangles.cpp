#include "sim/physics/collision/near_triangles.hpp"

#include "sim/physics/collision/separation.hpp"

namespace physics {
namespace {

// The cached box is wider by this share of the solid's own, and longer by this many steps of its travel.
constexpr double CACHE_ROOM = 0.15;
constexpr double CACHE_STEPS = 4;
// A pair keeps no more than this.
constexpr size_t MAX_CACHED_TRIANGLES = 256;
// In metres.
constexpr double ANCHOR_SPACING = 16;
// Of the largest coordinate: many times the error of single precision.
constexpr double ROUNDING = 4e-6;

// Corners are kept in float, from a point of a grid. That point follows from the solid's position alone, so
// the sieve's answer does not depend on when the cache was filled.
Vector anchor_near(const Vector &position) {
    auto snap = [](double value) {
        return double(int64_t(value / ANCHOR_SPACING + std::copysign(0.5, value))) * ANCHOR_SPACING;
    };
    return {snap(position.x), snap(position.y), snap(position.z)};
}

void pack(const Triangle &triangle, const Vector &anchor, FourTriangles &four, size_t lane) {
    double largest = ANCHOR_SPACING;
    for (int corner = 0; corner < 3; corner++) {
        Vector offset = triangle.corners[corner] - anchor;
        for (int axis = 0; axis < 3; axis++) {
            four.corners[corner][axis][lane] = float(offset[axis]);
            largest = std::max(largest, std::fabs(offset[axis]));
        }
    }
    four.is_one_sided[lane] = float(triangle.one_sided);
    four.tolerance[lane] = float(largest * ROUNDING);
}

void collect_triangles(const TriangleSurface &surface, const Box &box, const Vector &anchor,
                       NearTriangles &near) {
    near.box = box;
    near.anchor = anchor;
    near.passed = 0;
    near.triangles.clear();
    surface.visit({box}, [&](const Triangle &triangle) { near.triangles.push_back(triangle); });
    size_t count = near.triangles.size();
    near.packed.resize((count + 3) / 4);
    for (size_t i = 0; i < 4 * near.packed.size(); i++) {
        pack(near.triangles[std::min(i, count - 1)], anchor, near.packed[i / 4], i % 4);
    }
}

} // namespace

NearTriangles &find_near_triangles(const std::shared_ptr<const TriangleSurface> &surface, const Box &box,
                                   const Vector &position, const Vector &travel, CollisionCache *cache,
                                   NearTriangles &scratch) {
    Vector anchor = anchor_near(position);
    if (!cache) {
        collect_triangles(*surface, box, anchor, scratch);
        return scratch;
    }
    std::unique_ptr<NearTriangles> &near = cache->near;
    if (near && near->surface == surface && contains(near->box, box) && is_zero(near->anchor - anchor)) {
        return *near;
    }
    double size = length(box.half());
    Vector ahead = travel * std::min(CACHE_STEPS, size / std::max(length(travel), SLOP));
    collect_triangles(*surface, stretch(expand(box, CACHE_ROOM * size), ahead), anchor, scratch);
    if (scratch.triangles.size() > MAX_CACHED_TRIANGLES) {
        near.reset();
        return scratch;
    }
    if (!near || near->surface != surface) {
        near = std::make_unique<NearTriangles>(NearTriangles{surface});
    }
    near->box = scratch.box;
    near->anchor = anchor;
    near->passed = 0;
    near->triangles = scratch.triangles;
    near->packed = scratch.packed;
    return *near;
}

} // namespace physics
