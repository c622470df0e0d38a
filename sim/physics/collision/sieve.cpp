// A resting solid touches few of the triangles in its bounds. The rest are sifted out four at a time, in
// single precision, by separating axes, which is cheaper than a search. Any axis will do if the gap along it
// is beyond doubt, so only the choice of axis is approximate. The best is the shortest way between the two.
// It is approached by projecting onto the triangle and onto the solid's box in turn (Cheney and Goldstein,
// "Proximity Maps for Convex Sets", 1959).
//
// A triangle stands for all that is under it, so that a solid which has sunk in is still pushed out. So an
// axis n, from the solid to the triangle, separates them only if n . up <= 0.
#include "sim/physics/collision/triangle.hpp"
#include "sim/physics/wide.hpp"

namespace physics {
namespace {

static_assert(WIDTH == 4);

WideVector in_all_lanes(const Vector &v) {
    return {all_of(float(v.x)), all_of(float(v.y)), all_of(float(v.z))};
}

Wide lanes_at(const float (&lanes)[4]) {
    return *reinterpret_cast<const Wide *>(lanes);
}

WideVector choose(Mask condition, const WideVector &chosen, const WideVector &otherwise) {
    return {condition ? chosen.x : otherwise.x, condition ? chosen.y : otherwise.y,
            condition ? chosen.z : otherwise.z};
}

Wide magnitude(Wide value) {
    return larger(value, -value);
}

// Four triangles, in the solid's frame.
struct WideTriangle {
    WideVector corners[3];
    WideVector front; // of any length

    Wide least_along(const WideVector &axis) const {
        return smaller(smaller(dot(corners[0], axis), dot(corners[1], axis)), dot(corners[2], axis));
    }

    WideVector nearest_to(const WideVector &point) const {
        WideVector way{};
        Wide least = all_of(INFINITY);
        Mask is_beside{};
#pragma GCC unroll 3
        for (int i = 0; i < 3; i++) {
            WideVector edge = corners[(i + 1) % 3] - corners[i];
            WideVector offset = corners[i] - point;
            Wide share = smaller(larger(-dot(offset, edge) / dot(edge, edge), Wide{}), all_of(1));
            WideVector to_edge = offset + edge * share;
            way = choose(dot(to_edge, to_edge) < least, to_edge, way);
            least = smaller(dot(to_edge, to_edge), least);
            is_beside |= dot(cross(offset, edge), front) < 0;
        }
        return point + choose(is_beside, way, front * (dot(corners[0] - point, front) / dot(front, front)));
    }
};

class Sieve {
public:
    Sieve(const Solid &sifted_for, const Reach &within, const Box &box, const Vector &anchor)
        : solid(sifted_for), shape(*solid.shape), low(in_all_lanes(box.low - anchor)),
          high(in_all_lanes(box.high - anchor)), origin(in_all_lanes(solid.pose.origin - anchor)),
          half(in_all_lanes(shape.hull ? Vector{} : shape.half)),
          travel(in_all_lanes(transpose_times(solid.pose.basis, within.travel))),
          margin(all_of(float(within.margin))), leeway(all_of(float(within.leeway))),
          own_tolerance(float(1e-5 * length(box.half()))) {
        for (int axis = 0; axis < 3; axis++) {
            axes[axis] = in_all_lanes(solid.pose.basis.axis[axis]);
        }
    }

    // A bit for each that may be within reach.
    unsigned sift(const FourTriangles &four) const {
        WideVector corners[3];
        for (int i = 0; i < 3; i++) {
            corners[i] = {lanes_at(four.corners[i][0]), lanes_at(four.corners[i][1]),
                          lanes_at(four.corners[i][2])};
        }
        Wide tolerance = lanes_at(four.tolerance) + own_tolerance;
        Mask passes = ~(gap_from_box(corners) > tolerance);
        if (!any(passes)) {
            return 0;
        }
        WideTriangle triangle = to_own_frame(corners);
        Mask is_behind = (lanes_at(four.is_one_sided) == 0) & (dot(triangle.corners[0], triangle.front) > 0);
        WideVector up = choose(is_behind, -triangle.front, triangle.front);
        if (!shape.hull && !shape.is_sphere()) {
            passes &= ~(gap_along_own_axes(triangle, up) > tolerance);
        }
        return any(passes) ? sift_by_shortest_way(triangle, up, tolerance, passes) : 0;
    }

private:
    const Solid &solid;
    const Convex &shape;
    WideVector low, high, origin, axes[3]; // from the anchor
    WideVector half, travel;               // in the solid's frame
    Wide margin, leeway;
    float own_tolerance;

    Wide reach_at(Wide approach) const {
        return smaller(margin, leeway + larger(approach, Wide{})) + float(shape.rounding);
    }

    Wide gap_from_box(const WideVector (&corners)[3]) const {
        auto gap = [&](Wide WideVector::*axis) {
            Wide least = smaller(smaller(corners[0].*axis, corners[1].*axis), corners[2].*axis);
            Wide most = larger(larger(corners[0].*axis, corners[1].*axis), corners[2].*axis);
            return larger(least - high.*axis, low.*axis - most);
        };
        return larger(larger(gap(&WideVector::x), gap(&WideVector::y)), gap(&WideVector::z));
    }

    WideTriangle to_own_frame(const WideVector (&corners)[3]) const {
        WideTriangle triangle;
        for (int i = 0; i < 3; i++) {
            WideVector offset = corners[i] - origin;
            triangle.corners[i] = {dot(axes[0], offset), dot(axes[1], offset), dot(axes[2], offset)};
        }
        const WideVector *local = triangle.corners;
        triangle.front = cross(local[1] - local[0], local[2] - local[0]);
        return triangle;
    }

    // Beyond the reach.
    Wide gap_along_own_axes(const WideTriangle &triangle, const WideVector &up) const {
        const WideVector *corners = triangle.corners;
        auto gap = [&](Wide WideVector::*axis) {
            Wide side = up.*axis < 0 ? all_of(1) : all_of(-1);
            Wide least =
                smaller(smaller(corners[0].*axis * side, corners[1].*axis * side), corners[2].*axis * side);
            return least - half.*axis - reach_at(travel.*axis * side);
        };
        return larger(larger(gap(&WideVector::x), gap(&WideVector::y)), gap(&WideVector::z));
    }

    WideVector nearest_in_box(const WideVector &point) const {
        return {within(point.x, half.x), within(point.y, half.y), within(point.z, half.z)};
    }

    WideVector find_shortest_way(const WideTriangle &triangle) const {
        WideVector nearest = triangle.nearest_to(WideVector{});
        if (shape.kind != ConvexKind::BOX && (shape.kind != ConvexKind::CAPSULE || shape.is_sphere())) {
            return nearest;
        }
        // From a little inside, so that there is a way even if the box reaches the triangle.
        WideVector from = nearest_in_box(nearest) * all_of(shape.kind == ConvexKind::BOX ? 0.9F : 1);
        return triangle.nearest_to(from) - from;
    }

    unsigned sift_by_shortest_way(const WideTriangle &triangle, const WideVector &up, Wide tolerance,
                                  Mask passes) const {
        WideVector way = find_shortest_way(triangle);
        Wide squared = dot(way, way);
        WideVector axis = way * (1 / root(squared));
        Mask may_separate = (dot(way, up) < 0) & (squared > 1e-20F) & (squared < 1e30F);
        Wide room = triangle.least_along(axis) - reach_at(dot(travel, axis)) - tolerance;
        bool is_boxlike = shape.kind == ConvexKind::BOX || shape.kind == ConvexKind::CAPSULE;
        if (is_boxlike) {
            Wide extent = dot(half, WideVector{magnitude(axis.x), magnitude(axis.y), magnitude(axis.z)});
            passes &= ~(may_separate & (room > extent));
        }
        unsigned bits = 0;
        for (int lane = 0; lane < WIDTH; lane++) {
            bool is_parted = false;
            if (!is_boxlike && (passes[lane] & may_separate[lane]) != 0) {
                Vector direction{axis.x[lane], axis.y[lane], axis.z[lane]};
                is_parted = room[lane] > dot(shape.support(direction), direction);
            }
            bits |= unsigned(passes[lane] != 0 && !is_parted) << lane;
        }
        return bits;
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

} // namespace

void find_facings(const Solid &solid, const std::shared_ptr<const TriangleSurface> &surface,
                  const Reach &reach, CollisionCache *cache, std::vector<Facing> &facings) {
    thread_local NearTriangles scratch;
    facings.clear();
    Box box = bounds_within_reach(solid, reach);
    if (!overlap(box, surface->bounds)) {
        return;
    }
    NearTriangles &near = find_near_triangles(surface, box, solid.pose.origin, reach.travel, cache, scratch);
    Sieve sieve(solid, reach, box, near.anchor);
    near.passed = 0;
    for (size_t first = 0; first < near.triangles.size(); first += WIDTH) {
        unsigned present = (1U << std::min<size_t>(near.triangles.size() - first, WIDTH)) - 1;
        unsigned passed = sieve.sift(near.packed[first / WIDTH]) & present;
        near.passed |= first < 64 ? uint64_t(passed) << first : 0;
        for (; passed != 0; passed &= passed - 1) {
            const Triangle &triangle = near.triangles[first + __builtin_ctz(passed)];
            // A cache is sure to have only those that meet the box.
            if (!overlap(box, triangle.bounds())) {
                continue;
            }
            Facing facing = face_toward(solid, triangle);
            if (facing.gap <= reach.along(-facing.up)) {
                facings.push_back(facing);
            }
        }
    }
}

} // namespace physics
