// Convex solids, described by what lies furthest in a direction.
#pragma once

#include <BulletCollision/CollisionShapes/btConvexShape.h>

#include "sim/physics/shapes/polytope.hpp"

namespace physics {

enum class ConvexKind {
    CAPSULE, // a segment along Z with rounding; a sphere if it has no length
    BOX,
    CYLINDER,
    CONE,
    HULL,
    TRIANGLE,
};

// A core, and all that is within `rounding` of it. Its origin is inside it.
struct Convex {
    ConvexKind kind;
    Vector half; // of the core's bounds, for all but a hull and a triangle
    double rounding;
    double inner_radius;
    const btConvexShape *primitive; // a cylinder's or a cone's, with no margin
    const Polytope *hull;
    const Vector *corners; // a triangle's

    bool is_sphere() const {
        return kind == ConvexKind::CAPSULE && half.z == 0;
    }

    bool is_round() const {
        return kind == ConvexKind::CAPSULE || kind == ConvexKind::CYLINDER || kind == ConvexKind::CONE;
    }

    bool is_curved() const {
        return kind == ConvexKind::CYLINDER || kind == ConvexKind::CONE;
    }

    [[gnu::always_inline]] Vector support(const Vector &direction) const {
        if (kind == ConvexKind::BOX || kind == ConvexKind::CAPSULE) {
            return {std::copysign(half.x, direction.x), std::copysign(half.y, direction.y),
                    std::copysign(half.z, direction.z)};
        }
        return hull ? hull->vertices[hull->furthest_vertex(direction)] : support_of_rest(direction);
    }

    // Of a triangle, a cylinder or a cone.
    Vector support_of_rest(const Vector &direction) const;
};

// With a radius of 0 it is a point; `size` then sets the scale of the tolerances.
inline Convex make_ball(double radius, double size) {
    return {ConvexKind::CAPSULE, {}, radius, size, nullptr, nullptr, nullptr};
}

inline Convex make_triangle(const Vector *corners) {
    return {ConvexKind::TRIANGLE, {}, 0, UNLIMITED, nullptr, nullptr, corners};
}

// A vertex, an edge, or a face whose corners run anticlockwise about `normal`.
struct SupportPolygon {
    // Clipping one face by another can add a corner for each.
    Vector corners[2 * MAX_FACE_CORNERS + 2];
    int count = 0;
    Vector normal;

    void add(const Vector &corner) {
        corners[count++] = corner;
    }

    // For a face: whether the point is straight above or below it.
    bool lies_under(const Vector &point) const {
        for (int i = 0, last = count - 1; i < count; last = i++) {
            Vector edge = corners[i] - corners[last];
            if (dot(cross(edge, point - corners[i]), normal) < -1e-12 * length_squared(edge)) {
                return false;
            }
        }
        return true;
    }
};

// A convex solid placed in the world.
struct Solid {
    const Convex *shape;
    Transform pose;

    // Of the core, for a unit direction.
    Vector support(const Vector &direction) const {
        return pose * shape->support(transpose_times(pose.basis, direction));
    }

    // How far its surface reaches from the world's origin along a unit direction.
    double extent(const Vector &direction) const {
        Vector local = transpose_times(pose.basis, direction);
        return dot(shape->support(local), local) + dot(pose.origin, direction) + shape->rounding;
    }

    // The part of the core that it would rest on, if pressed in this unit direction.
    void find_support_polygon(const Vector &direction, SupportPolygon &polygon) const;
    Box bounds() const;
};

inline double smaller_size(const Solid &a, const Solid &b) {
    return std::min(a.shape->inner_radius, b.shape->inner_radius);
}

// Points on a circle, for rims and wireframes.
constexpr int CIRCLE_POINTS = 16;
Vector circle_point(int index);

} // namespace physics
