// Volume, centre of mass and inertia.
#include "sim/physics/shapes/collider.hpp"

using namespace physics;

namespace {

// The integrals of 1, x and x x' over a solid.
struct Moments {
    double volume = 0;
    Vector first{};
    Matrix second{};

    void add_outer(const Vector &a, const Vector &b, double weight) {
        for (int column = 0; column < 3; column++) {
            second.axis[column] += a * (b[column] * weight);
        }
    }

    // Of the tetrahedron from the origin to a triangle; negative if the triangle faces the origin.
    void add_tetrahedron(const Vector &a, const Vector &b, const Vector &c) {
        double share = dot(a, cross(b, c)) / 6;
        volume += share;
        first += (a + b + c) * (share / 4);
        for (const Vector &term : {a, b, c, a + b + c}) {
            add_outer(term, term, share / 20);
        }
    }

    void add(const Moments &other, const Transform &pose, double sign) {
        Vector turned = pose.basis * other.first;
        volume += sign * other.volume;
        first += (turned + pose.origin * other.volume) * sign;
        for (int axis = 0; axis < 3; axis++) {
            add_outer(pose.basis * other.second.axis[axis], pose.basis.axis[axis], sign);
        }
        add_outer(turned, pose.origin, sign);
        add_outer(pose.origin, turned, sign);
        add_outer(pose.origin, pose.origin, sign * other.volume);
    }
};

// For a solid of revolution about Z, from its mean x^2, mean z and mean z^2.
Moments round_moments(double volume, double across, double height, double along) {
    return {volume, {0, 0, volume * height}, diagonal(Vector{across, across, along} * volume)};
}

Moments cylinder_moments(double radius, double half_height) {
    return round_moments(2 * PI * square(radius) * half_height, square(radius) / 4, 0,
                         square(half_height) / 3);
}

Moments convex_moments(const Convex &shape) {
    const Vector &half = shape.half;
    Moments moments;
    switch (shape.kind) {
    case ConvexKind::CAPSULE: {
        double radius = shape.rounding;
        double along = square(radius) / 5 + square(half.z) + 0.75 * radius * half.z;
        moments = round_moments(4 * PI / 3 * square(radius) * radius, square(radius) / 5, 0, along);
        moments.add(cylinder_moments(radius, half.z), identity_transform(), 1);
        return moments;
    }
    case ConvexKind::BOX:
        moments.volume = 8 * half.x * half.y * half.z;
        moments.second = diagonal(multiply(half, half) * (moments.volume / 3));
        return moments;
    case ConvexKind::CYLINDER:
        return cylinder_moments(half.x, half.z);
    case ConvexKind::CONE:
        return round_moments(2 * PI / 3 * square(half.x) * half.z, 0.15 * square(half.x), -half.z / 2,
                             0.4 * square(half.z));
    default:
        for (size_t i = 0; i < shape.hull->triangles.size(); i += 3) {
            const uint32_t *corner = &shape.hull->triangles[i];
            const std::vector<Vector> &vertices = shape.hull->vertices;
            moments.add_tetrahedron(vertices[corner[0]], vertices[corner[1]], vertices[corner[2]]);
        }
        return moments;
    }
}

void add_part(Moments &total, const Part &part, const Transform &pose) {
    if (part.kind == PartKind::CONVEX) {
        total.add(convex_moments(part.convex), pose, 1);
    } else if (part.kind == PartKind::SURFACE && part.surface->encloses_volume) {
        Vector middle = part.surface->bounds.center();
        Moments moments;
        part.surface->visit({part.surface->bounds}, [&](const Triangle &triangle) {
            const Vector *corners = triangle.corners;
            moments.add_tetrahedron(corners[0] - middle, corners[1] - middle, corners[2] - middle);
        });
        total.add(moments, {pose.basis, pose * middle}, std::copysign(1.0, moments.volume));
    }
}

// Jacobi's method. A tensor that is already diagonal keeps its axes, in their order.
MassProperties principal_axes(double mass, const Vector &center, const Matrix &tensor) {
    constexpr int MAX_TURNS = 60;
    Rotation rotation;
    Matrix turned = tensor;
    double trace = std::fabs(tensor.axis[0].x) + std::fabs(tensor.axis[1].y) + std::fabs(tensor.axis[2].z);
    for (int turn = 0; turn < MAX_TURNS; turn++) {
        Vector products{turned.axis[1].z, turned.axis[2].x, turned.axis[0].y};
        int axis = largest_axis(products);
        if (!(std::fabs(products[axis]) > 1e-10 * trace)) {
            break;
        }
        int first = (axis + 1) % 3;
        int second = (axis + 2) % 3;
        double angle =
            exact_atan(2 * products[axis] / (turned.axis[first][first] - turned.axis[second][second])) / 2;
        rotation = normalize(rotation * rotation_by(unit_axis(axis) * angle));
        Matrix axes = to_matrix(rotation);
        turned = transpose_times(axes, tensor * axes);
    }
    return {float(mass), narrow(center), narrow(Vector{turned.axis[0].x, turned.axis[1].y, turned.axis[2].z}),
            narrow(rotation)};
}

} // namespace

MassProperties collider_mass(const Collider *collider) {
    // Measuring from the middle keeps the digits of a small shape that lies far from its origin.
    Vector middle = collider->has_plane ? Vector{} : collider->bounds.center();
    Moments total;
    for (const Part &part : collider->parts) {
        add_part(total, part, {part.pose.basis, part.pose.origin - middle});
    }
    if (!(total.volume > 0)) {
        return {0, {}, {}, quat_identity()};
    }
    Vector center = total.first / total.volume;
    total.add_outer(center, center, -total.volume);
    Matrix tensor =
        diagonal(uniform(total.second.axis[0].x + total.second.axis[1].y + total.second.axis[2].z));
    for (int axis = 0; axis < 3; axis++) {
        tensor.axis[axis] -= total.second.axis[axis];
    }
    return principal_axes(total.volume, middle + center, tensor);
}

MassProperties mass_properties_scale(MassProperties properties, float mass) {
    properties.inertia = narrow(widen(properties.inertia) * (double(mass) / properties.mass));
    properties.mass = mass;
    return properties;
}

MassProperties mass_properties_from_tensor(float mass, Vec3 center, const double tensor[6]) {
    return principal_axes(mass, widen(center),
                          {{{tensor[0], tensor[3], tensor[4]},
                            {tensor[3], tensor[1], tensor[5]},
                            {tensor[4], tensor[5], tensor[2]}}});
}
