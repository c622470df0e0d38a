// The general path, for cylinders and cones: Bullet's GJK for the distance and its EPA for the depth. They
// work in single precision, so the answer is snapped to a face or a rim where one is near.
#include <BulletCollision/NarrowPhaseCollision/btGjkEpa2.h>

#include "sim/physics/collision/search.hpp"
#include "sim/physics/collision/view.hpp"

namespace physics {
namespace {

// GJK gives a good normal only to cores that are this far apart, as a share of the smaller's size.
constexpr double LEAST_CORE_GAP = 0.02;

// Measures with `b` moved by `shift`, and allows for that. Fails if the cores then overlap.
std::optional<Separation> measure_apart(const Solid &a, const Solid &b, const Vector &shift,
                                        const Vector &guess) {
    Rescaling rescaling(a, b);
    SolidView view_a(a, rescaling, 0);
    SolidView view_b(b, rescaling, 0);
    btGjkEpaSolver2::sResults result{};
    if (!btGjkEpaSolver2::Distance(&view_a, btTransform::getIdentity(), &view_b,
                                   translation(to_bullet(shift * rescaling.scale)), to_bullet(-guess),
                                   result)) {
        return std::nullopt;
    }
    Vector normal = normalize(-widen(result.normal));
    return Separation{normal, result.distance / rescaling.scale - dot(shift, normal) - total_rounding(a, b),
                      rescaling.undo(result.witnesses[0]) + normal * a.shape->rounding};
}

Separation measure_overlap(const Solid &a, const Solid &b, const Vector &guess) {
    Rescaling rescaling(a, b);
    // Rounding both a little gives a depth to solids that only touch.
    double extra = LEAST_CORE_GAP * smaller_size(a, b);
    SolidView view_a(a, rescaling, a.shape->rounding + extra);
    SolidView view_b(b, rescaling, b.shape->rounding);
    btGjkEpaSolver2::sResults result{};
    bool found = btGjkEpaSolver2::Penetration(&view_a, btTransform::getIdentity(), &view_b,
                                              btTransform::getIdentity(), to_bullet(guess), result, false);
    Vector normal = found ? normalize(-widen(result.normal)) : guess;
    double gap = gap_along(a, b, normal);
    // EPA is rough on round solids and can fail on faces that meet exactly, where their own axes do better.
    for (int i = 0; i < 12; i++) {
        Vector axis = (i < 6 ? a : b).pose.basis.axis[i % 3] * (i % 2 ? 1 : -1);
        double other = gap_along(a, b, axis);
        normal = other > gap ? axis : normal;
        gap = std::max(gap, other);
    }
    return {normal, gap, a.support(normal) + normal * a.shape->rounding};
}

// Pulls them apart along the normal and measures again, which can only find a better one.
Separation refine(const Solid &a, const Solid &b, Separation best) {
    constexpr int MAX_ROUNDS = 3;
    for (int round = 0; round < MAX_ROUNDS; round++) {
        double push =
            std::max(0.0, LEAST_CORE_GAP * smaller_size(a, b) - best.distance - total_rounding(a, b));
        std::optional<Separation> next = measure_apart(a, b, best.normal * push, best.normal);
        if (!next) {
            break;
        }
        bool settled = push == 0 || dot(next->normal, best.normal) > 0.9999;
        best = *next;
        if (settled) {
            break;
        }
    }
    return best;
}

// A face's own normal is exact, where GJK's is only close.
void prefer_faces(const Solid &a, const Solid &b, Separation &found) {
    SupportPolygon polygon;
    for (double side : {-1, 1}) {
        const Solid &owner = side < 0 ? b : a;
        if (owner.shape->kind == ConvexKind::CAPSULE) {
            continue;
        }
        owner.find_support_polygon(found.normal * side, polygon);
        Vector normal = polygon.normal * side;
        if (dot(normal, found.normal) < 0.9) {
            continue;
        }
        double tolerance = 2e-4 * smaller_size(a, b) + 4e-7 * length(polygon.corners[0] - found.point);
        double gap = gap_along(a, b, normal);
        if (gap >= found.distance - tolerance) {
            found.normal = normal;
            found.distance = gap;
            return;
        }
    }
}

// On a curved surface, a small error in GJK's point is a lever that sets things rolling.
void correct_point(const Solid &a, Separation &found) {
    SupportPolygon polygon;
    a.find_support_polygon(found.normal, polygon);
    if (polygon.count > 2) {
        return;
    }
    Vector along = polygon.corners[polygon.count - 1] - polygon.corners[0];
    double share = is_zero(along) ? 0 : dot(found.point - polygon.corners[0], along) / length_squared(along);
    found.point = polygon.corners[0] + along * std::clamp(share, 0.0, 1.0) + found.normal * a.shape->rounding;
}

Vector middle_of(const Solid &solid) {
    const Vector *corners = solid.shape->corners;
    return solid.pose.origin + (corners ? (corners[0] + corners[1] + corners[2]) / 3 : Vector{});
}

Separation search(const Solid &a, const Solid &b, const Vector &hint) {
    double size = smaller_size(a, b);
    if (!is_zero(hint)) {
        double gap = gap_along(a, b, hint);
        if (gap + total_rounding(a, b) > -4 * LEAST_CORE_GAP * size) {
            return refine(a, b, {hint, gap, a.support(hint) + hint * a.shape->rounding});
        }
    }
    Vector guess = normalize(middle_of(b) - middle_of(a));
    std::optional<Separation> apart = measure_apart(a, b, {}, guess);
    if (apart && apart->distance + total_rounding(a, b) > LEAST_CORE_GAP / 4 * size) {
        return *apart;
    }
    return refine(a, b, measure_overlap(a, b, guess));
}

// Toward the face of a box or a hull that the point is furthest above; zero for other solids.
Vector toward_nearest_face(const Solid &solid, const Vector &point) {
    constexpr size_t FEW_FACES = 64;
    Vector local = to_local(solid.pose, point);
    Vector normal{};
    double highest = -UNLIMITED;
    auto offer = [&](const Vector &face_normal, double height) {
        normal = height > highest ? face_normal : normal;
        highest = std::max(highest, height);
    };
    for (int axis = 0; axis < 3 && solid.shape->kind == ConvexKind::BOX; axis++) {
        offer(unit_axis(axis) * std::copysign(1.0, local[axis]),
              std::fabs(local[axis]) - solid.shape->half[axis]);
    }
    const Polytope *hull = solid.shape->hull;
    for (size_t i = 0; hull && hull->face_normals.size() <= FEW_FACES && i < hull->face_normals.size(); i++) {
        offer(hull->face_normals[i],
              dot(local - hull->vertices[*hull->face_corners[i].begin()], hull->face_normals[i]));
    }
    return -(solid.pose.basis * normal);
}

Separation search_part_of_box(const Solid &a, const Solid &b, const Vector &hint) {
    const Vector &half = b.shape->half;
    Box near = Solid{a.shape, {transpose_times(b.pose.basis, a.pose.basis), to_local(b.pose, a.pose.origin)}}
                   .bounds();
    double room = 2 * length(near.half()) + a.shape->inner_radius;
    near = expand({minimum(near.low, half), maximum(near.high, -half)}, room);
    near = {maximum(near.low, -half), minimum(near.high, half)};
    Convex part = *b.shape;
    part.half = near.half();
    return search(a, {&part, {b.pose.basis, b.pose * near.center()}}, hint);
}

// The part is a smaller triangle with parallel edges. Each edge is moved in until it is `room` from the point
// that is nearest to the solid, which bounds that point's barycentric coordinate from below.
Separation search_part_of_triangle(const Solid &a, const Solid &b, const Vector &hint) {
    const Vector *corners = b.shape->corners;
    Vector center = to_local(b.pose, a.pose.origin);
    Vector nearest = nearest_on_triangle(corners, center);
    double size = 2 * length(a.bounds().half());
    double room = 2 * std::sqrt(size * (size + length(nearest - center))) + size;
    Vector front = cross(corners[1] - corners[0], corners[2] - corners[0]);
    Vector shift{};
    double scale = 1;
    for (int i = 0; i < 3; i++) {
        const Vector &next = corners[(i + 1) % 3];
        Vector gradient = cross(front, corners[(i + 2) % 3] - next) / length_squared(front);
        double least = std::max(0.0, dot(nearest - next, gradient) - room * length(gradient));
        shift += corners[i] * least;
        scale -= least;
    }
    Vector part[3] = {shift + corners[0] * scale, shift + corners[1] * scale, shift + corners[2] * scale};
    Convex shape = make_triangle(part);
    return search(a, {&shape, b.pose}, hint);
}

// Single precision cannot place a coin against a floor the size of a field, so only the nearby part is
// searched.
Separation search_nearby(const Solid &a, const Solid &b, const Vector &hint) {
    double large = 50 * smaller_size(a, b);
    if (b.shape->kind == ConvexKind::BOX && length(b.shape->half) >= large) {
        return search_part_of_box(a, b, hint);
    }
    const Vector *corners = b.shape->corners;
    if (corners && length(corners[1] - corners[0]) + length(corners[2] - corners[0]) >= large) {
        return search_part_of_triangle(a, b, hint);
    }
    return search(a, b, hint);
}

// A hull or a sliver cannot be cut down to size, so the search may miss the way out through its face.
void check_against_face(const Solid &a, const Solid &b, Separation &found) {
    Vector normal = toward_nearest_face(b, a.pose.origin);
    if (const Vector *corners = b.shape->corners) {
        normal = b.pose.basis * normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
        normal = normal * std::copysign(1.0, dot(b.pose * corners[0] - a.pose.origin, normal));
    }
    if (is_zero(normal)) {
        return;
    }
    double gap = gap_along(a, b, normal);
    if (gap > gap_along(a, b, found.normal) + smaller_size(a, b) / 2) {
        found = {normal, gap, a.support(normal) + normal * a.shape->rounding};
    }
}

// If the point of `a` that is nearest to a face of `b` lies over that face, there is nothing to search for.
// This is the usual way to rest, and it stays exact however large the face is.
std::optional<Separation> rest_on_face(const Solid &a, const Solid &b, const Vector &direction) {
    if (b.shape->kind == ConvexKind::CAPSULE) {
        return std::nullopt;
    }
    SupportPolygon face;
    b.find_support_polygon(-direction, face);
    if (face.count < 3) {
        return std::nullopt;
    }
    Vector point = a.support(-face.normal) - face.normal * a.shape->rounding;
    double height = dot(point - (b.shape->hull ? b.support(face.normal) : face.corners[0]), face.normal);
    if (height < -smaller_size(a, b) / 2 || !face.lies_under(point)) {
        return std::nullopt;
    }
    return Separation{-face.normal, height, point};
}

} // namespace

Separation separate_curved(const Solid &a, const Solid &b, const Vector &hint) {
    Vector likely = toward_nearest_face(b, a.pose.origin);
    likely = is_zero(likely) ? hint : likely;
    std::optional<Separation> resting = is_zero(likely) ? std::nullopt : rest_on_face(a, b, likely);
    if (resting) {
        return *resting;
    }
    Separation found = search_nearby(a, b, hint);
    check_against_face(a, b, found);
    resting = rest_on_face(a, b, found.normal);
    if (resting && resting->distance > std::min(0.0, found.distance - LEAST_CORE_GAP * smaller_size(a, b))) {
        return *resting;
    }
    prefer_faces(a, b, found);
    if (a.shape->is_round()) {
        correct_point(a, found);
    }
    return found;
}

} // namespace physics
