// A resting solid touches few of the triangles in its bounds. The rest are sifted out by one or two
// separating axes each, which is cheaper than a search.
//
// A triangle stands for all that is under it, so that a solid which has sunk in is still pushed out. So an
// axis n, from the solid to the triangle, separates them only if n . up <= 0.
#include "sim/physics/collision/near_triangles.hpp"

#include "sim/physics/collision/search.hpp"

namespace physics {
namespace {

// The cached box is wider by this share of the solid's own, and longer by this many steps of its travel.
constexpr double CACHE_ROOM = 0.15;
constexpr double CACHE_STEPS = 4;
// A pair keeps no more than this.
constexpr size_t MAX_CACHED_TRIANGLES = 256;

void collect_triangles(const TriangleSurface &surface, const Box &box, NearTriangles &near) {
    near.box = box;
    near.triangles.clear();
    near.bounds.clear();
    surface.visit({box}, [&](const Triangle &triangle) {
        near.triangles.push_back(triangle);
        near.bounds.push_back(triangle.bounds());
    });
}

// At least the triangles that meet `box`. Which others it has, and in what order, depends on the cache.
const NearTriangles &find_triangles(const std::shared_ptr<const TriangleSurface> &surface, const Box &box,
                                    const Vector &travel, CollisionCache *cache, NearTriangles &scratch) {
    if (!cache) {
        collect_triangles(*surface, box, scratch);
        return scratch;
    }
    std::unique_ptr<NearTriangles> &near = cache->near;
    if (near && near->surface == surface && contains(near->box, box)) {
        return *near;
    }
    double size = length(box.half());
    Vector ahead = travel * std::min(CACHE_STEPS, size / std::max(length(travel), SLOP));
    collect_triangles(*surface, stretch(expand(box, CACHE_ROOM * size), ahead), scratch);
    if (scratch.triangles.size() > MAX_CACHED_TRIANGLES) {
        near.reset();
        return scratch;
    }
    if (!near || near->surface != surface) {
        near = std::make_unique<NearTriangles>(NearTriangles{surface});
    }
    near->box = scratch.box;
    near->triangles = scratch.triangles;
    near->bounds = scratch.bounds;
    return *near;
}

class Sieve {
public:
    Sieve(const Solid &sifted_for, const Reach &within) : solid(sifted_for), reach(within) {
        for (int axis = 0; axis < 3; axis++) {
            double half = solid.shape->half[axis] + solid.shape->rounding;
            own_box.low[axis] = -half - reach.along(-solid.pose.basis.axis[axis]);
            own_box.high[axis] = half + reach.along(solid.pose.basis.axis[axis]);
        }
    }

    bool rejects(const Triangle &triangle) const {
        const Vector *corners = triangle.corners;
        Vector up = cross(corners[1] - corners[0], corners[2] - corners[0]);
        if (!triangle.one_sided) {
            up = up * std::copysign(1.0, dot(solid.pose.origin - corners[0], up));
        }
        const Convex &shape = *solid.shape;
        bool has_own_axes = !shape.hull && !shape.is_sphere();
        return (has_own_axes && parts_along_own_axis(corners, up)) ||
               (shape.kind != ConvexKind::BOX && parts_along_shortest_way(corners, up));
    }

private:
    const Solid &solid;
    const Reach &reach;
    Box own_box; // in the solid's frame, with the reach

    bool parts_along_own_axis(const Vector *corners, const Vector &up) const {
        Vector first = to_local(solid.pose, corners[0]);
        Box box = merge(merge(Box{first, first}, to_local(solid.pose, corners[1])),
                        to_local(solid.pose, corners[2]));
        Vector local_up = transpose_times(solid.pose.basis, up);
        double widest = 0;
        for (int axis = 0; axis < 3; axis++) {
            double ahead = box.low[axis] - own_box.high[axis];
            double behind = own_box.low[axis] - box.high[axis];
            widest = std::max(widest, local_up[axis] < 0 ? ahead : behind);
        }
        return widest > 0;
    }

    bool parts_along_shortest_way(const Vector *corners, const Vector &up) const {
        Vector from = solid.pose.origin;
        if (solid.shape->kind == ConvexKind::CAPSULE) {
            const Vector &along = solid.pose.basis.axis[2];
            double half = solid.shape->half.z;
            from += along *
                    std::clamp(dot((corners[0] + corners[1] + corners[2]) / 3 - from, along), -half, half);
        }
        Vector nearest = nearest_on_triangle(corners, from);
        if (!(dot(nearest - from, up) < 0)) {
            return false;
        }
        Vector axis = normalize(nearest - from);
        double level = std::min({dot(corners[0], axis), dot(corners[1], axis), dot(corners[2], axis)});
        return level - solid.extent(axis) > reach.along(axis);
    }
};

Box bounds_within_reach(const Solid &solid, const Reach &reach) {
    Box box = solid.bounds();
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] -= reach.along(-unit_axis(axis));
        box.high[axis] += reach.along(unit_axis(axis));
    }
    return box;
}

// Without branches, which would mostly be mispredicted.
void select_in_box(const NearTriangles &near, const Box &box, std::vector<const Triangle *> &inside) {
    inside.resize(near.bounds.size());
    size_t count = 0;
    for (size_t i = 0; i < near.bounds.size(); i++) {
        inside[count] = &near.triangles[i];
        count += size_t(overlap(box, near.bounds[i]));
    }
    inside.resize(count);
    for (const Triangle *triangle : inside) {
        __builtin_prefetch(triangle->corners);
        __builtin_prefetch(triangle->wings);
        __builtin_prefetch(triangle->has_wing);
    }
}

} // namespace

void find_facings(const Solid &solid, const std::shared_ptr<const TriangleSurface> &surface,
                  const Reach &reach, CollisionCache *cache, std::vector<Facing> &facings) {
    struct Scratch {
        NearTriangles near;
        std::vector<const Triangle *> inside;
    };
    thread_local Scratch own_scratch;
    Scratch &scratch = own_scratch;
    facings.clear();
    Box box = bounds_within_reach(solid, reach);
    if (!overlap(box, surface->bounds)) {
        return;
    }
    select_in_box(find_triangles(surface, box, reach.travel, cache, scratch.near), box, scratch.inside);
    Sieve sieve(solid, reach);
    for (const Triangle *triangle : scratch.inside) {
        if (sieve.rejects(*triangle)) {
            continue;
        }
        Facing facing = face_toward(solid, *triangle);
        if (facing.gap <= reach.along(-facing.up)) {
            facings.push_back(facing);
        }
    }
}

} // namespace physics
