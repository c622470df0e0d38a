#include "sim/physics/shapes/convex.hpp"

namespace physics {
namespace {

// The point of a circle about Z that lies furthest in a direction.
Vector rim_point(const Vector &direction, double radius, double z) {
    double across = std::sqrt(square(direction.x) + square(direction.y));
    if (!(across > 1e-150)) {
        return {radius, 0, z};
    }
    return {direction.x * radius / across, direction.y * radius / across, z};
}

void find_box_face(const Vector &half, const Vector &direction, Feature &feature) {
    int axis = largest_axis(direction);
    double side = std::copysign(1.0, direction[axis]);
    feature.normal = unit_axis(axis) * side;
    Vector center = multiply(feature.normal, half);
    Vector across = multiply(unit_axis((axis + 1) % 3), half) * side;
    Vector up = multiply(unit_axis((axis + 2) % 3), half);
    feature.add(center + across + up);
    feature.add(center - across + up);
    feature.add(center - across - up);
    feature.add(center + across - up);
}

// A tilted cap has a corner at its lowest point. A level one keeps its corners where they were, so that its
// contacts last.
void find_cap(const Vector &half, const Vector &direction, Feature &feature) {
    constexpr double LEVEL = 0.003;
    double side = std::copysign(1.0, direction.z);
    bool level = square(direction.x) + square(direction.y) < square(LEVEL);
    Vector across = level ? Vector{half.x, 0, 0} : rim_point(direction, half.x, 0);
    feature.normal = {0, 0, side};
    Vector up = cross(feature.normal, across);
    for (int i = 0; i < CIRCLE_POINTS; i++) {
        Vector point = circle_point(i);
        feature.add(across * point.x + up * point.y + feature.normal * half.z);
    }
}

void find_cone_feature(const Vector &half, const Vector &direction, Feature &feature) {
    Vector side_normal = normalize(rim_point(direction, 2 * half.z, half.x));
    if (-direction.z > dot(side_normal, direction)) {
        find_cap(half, direction, feature);
    } else {
        feature.add({0, 0, half.z});
        feature.add(rim_point(direction, half.x, -half.z));
    }
}

void find_hull_face(const Polytope &hull, const Vector &direction, Feature &feature) {
    uint32_t best = 0;
    double best_facing = -UNLIMITED;
    for (uint32_t face : hull.vertex_faces[hull.furthest_vertex(direction)]) {
        double facing = dot(hull.face_normals[face], direction);
        if (facing > best_facing) {
            best = face;
            best_facing = facing;
        }
    }
    feature.normal = hull.face_normals[best];
    for (uint32_t corner : hull.face_corners[best]) {
        feature.add(hull.vertices[corner]);
    }
}

void find_triangle_face(const Vector *corners, const Vector &direction, Feature &feature) {
    Vector normal = normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
    bool front = dot(normal, direction) >= 0;
    feature.normal = front ? normal : -normal;
    feature.add(corners[0]);
    feature.add(corners[front ? 1 : 2]);
    feature.add(corners[front ? 2 : 1]);
}

void find_local_feature(const Convex &shape, const Vector &direction, Feature &feature) {
    const Vector &half = shape.half;
    switch (shape.kind) {
    case ConvexKind::CAPSULE:
        feature.add({0, 0, half.z});
        if (!shape.is_sphere()) {
            feature.add({0, 0, -half.z});
        }
        break;
    case ConvexKind::BOX:
        find_box_face(half, direction, feature);
        break;
    case ConvexKind::CYLINDER:
        if (std::fabs(direction.z) > M_SQRT1_2) {
            find_cap(half, direction, feature);
        } else {
            feature.add(rim_point(direction, half.x, half.z));
            feature.add(rim_point(direction, half.x, -half.z));
        }
        break;
    case ConvexKind::CONE:
        find_cone_feature(half, direction, feature);
        break;
    case ConvexKind::HULL:
        find_hull_face(*shape.hull, direction, feature);
        break;
    case ConvexKind::TRIANGLE:
        find_triangle_face(shape.corners, direction, feature);
        break;
    }
}

} // namespace

Vector circle_point(int index) {
    static constexpr double NEAR = 0.92387953251128674;
    static constexpr double FAR = 0.38268343236508977;
    static constexpr double COSINES[CIRCLE_POINTS] = {1,  NEAR,  M_SQRT1_2,  FAR,  0, -FAR, -M_SQRT1_2, -NEAR,
                                                      -1, -NEAR, -M_SQRT1_2, -FAR, 0, FAR,  M_SQRT1_2,  NEAR};
    return {COSINES[index % CIRCLE_POINTS], COSINES[(index + CIRCLE_POINTS * 3 / 4) % CIRCLE_POINTS], 0};
}

Vector Convex::support(const Vector &direction) const {
    if (primitive) {
        return widen(primitive->localGetSupportVertexWithoutMarginNonVirtual(to_bullet(direction)));
    }
    if (hull) {
        return hull->vertices[hull->furthest_vertex(direction)];
    }
    auto nearer = [&](const Vector &a, const Vector &b) {
        return dot(a, direction) < dot(b, direction);
    };
    return *std::max_element(corners, corners + 3, nearer);
}

void Solid::find_feature(const Vector &direction, Feature &feature) const {
    feature.count = 0;
    feature.normal = {};
    find_local_feature(*shape, transpose_times(pose.basis, direction), feature);
    feature.normal = pose.basis * feature.normal;
    for (int i = 0; i < feature.count; i++) {
        feature.corners[i] = pose * feature.corners[i];
    }
}

Box Solid::bounds() const {
    if (shape->kind == ConvexKind::BOX || shape->kind == ConvexKind::CAPSULE) {
        return box_around(pose.origin, absolute(pose.basis) * shape->half + uniform(shape->rounding));
    }
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = support(-unit_axis(axis))[axis];
        box.high[axis] = support(unit_axis(axis))[axis];
    }
    return box;
}

} // namespace physics
