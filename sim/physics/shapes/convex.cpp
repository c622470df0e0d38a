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

void find_box_face(const Solid &box, const Vector &direction, SupportPolygon &polygon) {
    const Vector *axes = box.pose.basis.axis;
    const Vector &half = box.shape->half;
    Vector local = transpose_times(box.pose.basis, direction);
    int axis = largest_axis(local);
    double side = std::copysign(1.0, local[axis]);
    polygon.normal = axes[axis] * side;
    Vector center = box.pose.origin + polygon.normal * half[axis];
    Vector across = axes[(axis + 1) % 3] * (half[(axis + 1) % 3] * side);
    Vector up = axes[(axis + 2) % 3] * half[(axis + 2) % 3];
    polygon.add(center + across + up);
    polygon.add(center - across + up);
    polygon.add(center - across - up);
    polygon.add(center + across - up);
}

// A tilted cap has a corner at its lowest point. A level one keeps its corners where they were, so that its
// contacts last.
void find_cap(const Vector &half, const Vector &direction, SupportPolygon &polygon) {
    constexpr double LEVEL = 0.003;
    double side = std::copysign(1.0, direction.z);
    bool level = square(direction.x) + square(direction.y) < square(LEVEL);
    Vector across = level ? Vector{half.x, 0, 0} : rim_point(direction, half.x, 0);
    polygon.normal = {0, 0, side};
    Vector up = cross(polygon.normal, across);
    for (int i = 0; i < CIRCLE_POINTS; i++) {
        Vector point = circle_point(i);
        polygon.add(across * point.x + up * point.y + polygon.normal * half.z);
    }
}

void find_cone_polygon(const Vector &half, const Vector &direction, SupportPolygon &polygon) {
    Vector side_normal = normalize(rim_point(direction, 2 * half.z, half.x));
    if (-direction.z > dot(side_normal, direction)) {
        find_cap(half, direction, polygon);
    } else {
        polygon.add({0, 0, half.z});
        polygon.add(rim_point(direction, half.x, -half.z));
    }
}

void find_hull_face(const Polytope &hull, const Vector &direction, SupportPolygon &polygon) {
    uint32_t best = 0;
    double best_facing = -UNLIMITED;
    for (uint32_t face : hull.vertex_faces[hull.furthest_vertex(direction)]) {
        double facing = dot(hull.face_normals[face], direction);
        if (facing > best_facing) {
            best = face;
            best_facing = facing;
        }
    }
    polygon.normal = hull.face_normals[best];
    for (uint32_t corner : hull.face_corners[best]) {
        polygon.add(hull.vertices[corner]);
    }
}

void find_triangle_face(const Vector *corners, const Vector &direction, SupportPolygon &polygon) {
    Vector normal = normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
    bool front = dot(normal, direction) >= 0;
    polygon.normal = front ? normal : -normal;
    polygon.add(corners[0]);
    polygon.add(corners[front ? 1 : 2]);
    polygon.add(corners[front ? 2 : 1]);
}

void find_local_polygon(const Convex &shape, const Vector &direction, SupportPolygon &polygon) {
    const Vector &half = shape.half;
    switch (shape.kind) {
    case ConvexKind::CAPSULE:
        polygon.add({0, 0, half.z});
        if (!shape.is_sphere()) {
            polygon.add({0, 0, -half.z});
        }
        break;
    case ConvexKind::BOX: // is found in the world's frame
        break;
    case ConvexKind::CYLINDER:
        if (std::fabs(direction.z) > M_SQRT1_2) {
            find_cap(half, direction, polygon);
        } else {
            polygon.add(rim_point(direction, half.x, half.z));
            polygon.add(rim_point(direction, half.x, -half.z));
        }
        break;
    case ConvexKind::CONE:
        find_cone_polygon(half, direction, polygon);
        break;
    case ConvexKind::HULL:
        find_hull_face(*shape.hull, direction, polygon);
        break;
    case ConvexKind::TRIANGLE:
        find_triangle_face(shape.corners, direction, polygon);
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

Vector Convex::support_of_rest(const Vector &direction) const {
    if (primitive) {
        return widen(primitive->localGetSupportVertexWithoutMarginNonVirtual(to_bullet(direction)));
    }
    double reach[3] = {dot(corners[0], direction), dot(corners[1], direction), dot(corners[2], direction)};
    int best = int(reach[1] > reach[0]);
    return corners[best + (2 - best) * int(reach[2] > reach[best])];
}

void Solid::find_support_polygon(const Vector &direction, SupportPolygon &polygon) const {
    polygon.count = 0;
    polygon.normal = {};
    if (shape->kind == ConvexKind::BOX) {
        find_box_face(*this, direction, polygon);
        return;
    }
    find_local_polygon(*shape, transpose_times(pose.basis, direction), polygon);
    polygon.normal = pose.basis * polygon.normal;
    for (int i = 0; i < polygon.count; i++) {
        polygon.corners[i] = pose * polygon.corners[i];
    }
}

Box Solid::bounds() const {
    if (shape->kind == ConvexKind::BOX || shape->kind == ConvexKind::CAPSULE) {
        return box_around(pose.origin, absolute(pose.basis) * shape->half + uniform(shape->rounding));
    }
    Box box;
    for (int axis = 0; axis < 3; axis++) {
        box.low[axis] = -extent(-unit_axis(axis));
        box.high[axis] = extent(unit_axis(axis));
    }
    return box;
}

} // namespace physics
