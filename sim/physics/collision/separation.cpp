// Chooses the routine for each pair of kinds. Spheres and capsules are points and segments with a radius, and
// their nearest points have closed forms (Ericson, "Real-Time Collision Detection", 2005, section 5.1).
//
// For the segments p + s u and q + t v, with unit u and v, r = q - p and c = u . v, the lines are nearest at
//
//     s = (r . u - c r . v) / (1 - c^2),    t = c s - r . v,    and then    s = c t + r . u,
//
// where each is clamped to its segment before the next is found.
#include "sim/physics/collision/search.hpp"

namespace physics {
namespace {

// From the nearest points of the cores, unless they are too close to give a direction.
std::optional<Separation> between_points(const Solid &a, const Solid &b, const Vector &on_a,
                                         const Vector &apart) {
    double distance = length(apart);
    if (!(distance > 1e-6 * smaller_size(a, b))) {
        return std::nullopt;
    }
    Vector normal = apart / distance;
    return Separation{normal, distance - total_rounding(a, b), on_a + normal * a.shape->rounding};
}

double clamp_within(double value, double limit) {
    return std::min(std::max(value, -limit), limit);
}

struct LineSegment {
    Vector middle, unit;
    double half;
};

// A point, and the way from it to another.
struct Way {
    Vector start, apart;
};

Way shortest_way(const LineSegment &a, const LineSegment &b) {
    Vector offset = b.middle - a.middle;
    double cosine = dot(a.unit, b.unit);
    double along_u = dot(offset, a.unit);
    double along_v = dot(offset, b.unit);
    double s = (along_u - cosine * along_v) / std::max(1 - square(cosine), 1e-12);
    double t = clamp_within(cosine * clamp_within(s, a.half) - along_v, b.half);
    s = clamp_within(cosine * t + along_u, a.half);
    return {a.middle + a.unit * s, offset + b.unit * t - a.unit * s};
}

LineSegment core_of(const Solid &capsule) {
    return {capsule.pose.origin, capsule.pose.basis.axis[2], capsule.shape->half.z};
}

Separation separate_capsules(const Solid &a, const Solid &b) {
    auto [on_a, apart] = shortest_way(core_of(a), core_of(b));
    if (std::optional<Separation> found = between_points(a, b, on_a, apart)) {
        return *found;
    }
    const Vector &u = a.pose.basis.axis[2];
    const Vector &v = b.pose.basis.axis[2];
    double cosine = dot(u, v);
    Vector normal = 1 - square(cosine) > 1e-12 ? normalize(cross(u, v)) : any_perpendicular(u);
    normal = a.shape->is_sphere() && b.shape->is_sphere() ? Vector{0, 0, 1} : normal;
    return {normal, -total_rounding(a, b), on_a + normal * a.shape->rounding};
}

// A segment that does not pass through a triangle is nearest to an edge, or else has an end over the face.
// Gives nothing if it does pass through.
std::optional<Separation> separate_capsule_from_triangle(const Solid &capsule, const Solid &triangle) {
    LineSegment core = core_of(capsule);
    Vector corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] = triangle.pose * triangle.shape->corners[i];
    }
    Vector front = normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
    double height = dot(core.middle - corners[0], front);
    double climb = dot(core.unit, front);
    // The point of the segment that is nearest to the plane.
    double along = std::fabs(height) < std::fabs(climb) * core.half
                       ? -height / climb
                       : -std::copysign(core.half, height * climb);
    Vector lowest = core.middle + core.unit * along;
    Way best{lowest, front * -(height + climb * along)};
    double least = UNLIMITED;
    bool is_over_face = true;
    for (int i = 0, last = 2; i < 3; last = i++) {
        is_over_face &= dot(cross(corners[i] - corners[last], lowest - corners[i]), front) >= 0;
    }
    for (int i = 0, last = 2; i < 3 && !is_over_face; last = i++) {
        Vector edge = corners[i] - corners[last];
        double size = length(edge);
        Way way = shortest_way(core, {corners[last] + edge / 2, edge / size, size / 2});
        best = length_squared(way.apart) < least ? way : best;
        least = std::min(least, length_squared(way.apart));
    }
    return between_points(capsule, triangle, best.start, best.apart);
}

// From a point to the nearest point of a box or a triangle.
Vector way_to(const Solid &solid, const Vector &point) {
    const Convex &shape = *solid.shape;
    Vector local = to_local(solid.pose, point);
    Vector nearest = shape.kind == ConvexKind::BOX ? minimum(maximum(local, -shape.half), shape.half)
                                                   : nearest_on_triangle(shape.corners, local);
    return solid.pose.basis * (nearest - local);
}

// The usual way to rest on a box: the point of `a` that is nearest to a face lies over that face.
std::optional<Separation> rest_on_box(const Solid &a, const Solid &box) {
    const Vector &half = box.shape->half;
    Vector center = to_local(box.pose, a.pose.origin);
    Vector beyond = absolute(center) - half;
    int axis = beyond.x > beyond.y && beyond.x > beyond.z ? 0 : beyond.y > beyond.z ? 1 : 2;
    Vector normal = box.pose.basis.axis[axis] * -std::copysign(1.0, center[axis]);
    Vector core = a.support(normal);
    Vector local = to_local(box.pose, core);
    double distance = local[axis] * std::copysign(1.0, center[axis]) - half[axis];
    // A deep point has to be further from the rim than it is deep.
    Vector room = half - absolute(local);
    if (std::min(room[(axis + 1) % 3], room[(axis + 2) % 3]) < std::max(0.0, -distance) ||
        distance < -smaller_size(a, box) / 4) {
        return std::nullopt;
    }
    return Separation{normal, distance - a.shape->rounding, core + normal * a.shape->rounding};
}

// How deep a point is in a box or a hull.
double depth_in(const Solid &solid, const Vector &point) {
    Vector local = to_local(solid.pose, point);
    const Polytope *hull = solid.shape->hull;
    if (!hull) {
        Vector room = solid.shape->half - absolute(local);
        return std::min({room.x, room.y, room.z});
    }
    double depth = UNLIMITED;
    for (size_t i = 0; i < hull->face_normals.size(); i++) {
        depth = std::min(depth, hull->face_heights[i] - dot(local, hull->face_normals[i]));
    }
    return depth;
}

// A point that is x deep in one core and y deep in the other shows that no normal has a depth under x + y.
// A local minimum is trusted if it is a mere graze, or within twice that bound.
bool is_least_overlap(const Solid &a, const Solid &b, const Separation &found) {
    double depth = -found.distance - total_rounding(a, b);
    if (depth <= GRAZE) {
        return true;
    }
    auto has_volume = [](const Solid &solid) {
        return solid.shape->kind == ConvexKind::BOX || solid.shape->kind == ConvexKind::HULL;
    };
    double toward_b = !has_volume(a) ? 0 : has_volume(b) ? 0.5 : 1;
    Vector point = found.point - found.normal * (a.shape->rounding + toward_b * depth);
    double in_a = has_volume(a) ? depth_in(a, point) : 0;
    double in_b = has_volume(b) ? depth_in(b, point) : 0;
    return std::min(in_a, in_b) >= 0 && in_a + in_b >= depth / 2;
}

Separation separate_polytopes(const Solid &a, const Solid &b, const Vector &hint, const Reach &reach) {
    Vector start = hint;
    if (is_zero(start)) {
        bool is_flat = b.shape->kind == ConvexKind::BOX || b.shape->kind == ConvexKind::TRIANGLE;
        start = normalize(is_flat ? way_to(b, a.pose.origin) : b.pose.origin - a.pose.origin);
    }
    Descent local = descend(a, b, start, reach);
    if (local.settled && is_least_overlap(a, b, local.separation)) {
        return local.separation;
    }
    Separation global = descend(a, b, find_least_overlap(a, b), reach).separation;
    return global.distance > local.separation.distance ? global : local.separation;
}

std::optional<Separation> try_closed_form(const Solid &a, const Solid &b) {
    ConvexKind kind = b.shape->kind;
    if (a.shape->is_sphere() && (kind == ConvexKind::BOX || kind == ConvexKind::TRIANGLE)) {
        return between_points(a, b, a.pose.origin, way_to(b, a.pose.origin));
    }
    if (a.shape->kind == ConvexKind::CAPSULE && kind == ConvexKind::TRIANGLE) {
        return separate_capsule_from_triangle(a, b);
    }
    if (b.shape->is_sphere() && a.shape->kind == ConvexKind::BOX) {
        Vector way = way_to(a, b.pose.origin);
        return between_points(a, b, b.pose.origin + way, -way);
    }
    return kind == ConvexKind::BOX ? rest_on_box(a, b) : std::nullopt;
}

} // namespace

Vector nearest_on_triangle(const Vector *corners, const Vector &point) {
    Vector normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    Vector nearest{};
    double least = UNLIMITED;
    for (int i = 0, last = 2; i < 3; last = i++) {
        Vector edge = corners[i] - corners[last];
        Vector offset = point - corners[last];
        if (dot(cross(edge, offset), normal) < 0) {
            Vector on_edge =
                corners[last] + edge * std::clamp(dot(offset, edge) / length_squared(edge), 0.0, 1.0);
            nearest = length_squared(on_edge - point) < least ? on_edge : nearest;
            least = std::min(least, length_squared(on_edge - point));
        }
    }
    return least < UNLIMITED ? nearest
                             : point - normal * (dot(point - corners[0], normal) / length_squared(normal));
}

Separation find_separation(const Solid &a, const Solid &b, const Vector &hint, const Reach &reach) {
    if (a.shape->kind == ConvexKind::CAPSULE && b.shape->kind == ConvexKind::CAPSULE) {
        return separate_capsules(a, b);
    }
    if (a.shape->is_curved() || b.shape->is_curved()) {
        Vector normal = normalize(b.pose.origin - a.pose.origin);
        double gap = gap_along(a, b, normal);
        return gap > reach.along(normal) ? Separation{normal, gap, {}} : separate_curved(a, b, hint);
    }
    std::optional<Separation> found = try_closed_form(a, b);
    return found ? *found : separate_polytopes(a, b, hint, reach);
}

Separation find_separation(const Solid &a, const Piece &b) {
    if (b.kind != PartKind::PLANE) {
        return find_separation(a, b.solid, {});
    }
    Vector normal = -b.solid.pose.basis.axis[2];
    Vector point = a.support(normal) + normal * a.shape->rounding;
    return {normal, dot(b.solid.pose.origin - point, normal), point};
}

} // namespace physics
