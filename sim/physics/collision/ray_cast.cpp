// Rays against solids, in closed form. A convex solid is an intersection of simple regions, so the ray is
// clipped to each, and enters the solid where it enters the last of them (Ericson, "Real-Time Collision
// Detection", 2005, section 5.3). Cones, and hulls' faces that are not quite flat, take the general cast.
#include "sim/physics/collision/separation.hpp"

namespace physics {
namespace {

// The stretch of a line that is within all the regions so far.
class Clipping {
public:
    Clipping(const Vector &start, const Vector &way) : from(start), travel(way) {
    }

    // To where normal . x <= height. Returns whether that moved the entry.
    bool below(const Vector &normal, double height) {
        double room = height - dot(normal, from);
        double rate = dot(normal, travel);
        if (rate >= 0) {
            leave = std::min(leave, rate > 0 ? room / rate : room >= 0 ? UNLIMITED : -UNLIMITED);
            return false;
        }
        return enter_at(room / rate, normal);
    }

    void between(int axis, double half) {
        below(unit_axis(axis), half);
        below(-unit_axis(axis), half);
    }

    // To within `radius` of `center`, along the axes that `kept` has a 1 for.
    void near(const Vector &center, double radius, const Vector &kept) {
        Vector offset = multiply(from - center, kept);
        Vector way = multiply(travel, kept);
        double squared = length_squared(way);
        double middle = squared > 0 ? -dot(offset, way) / squared : 0;
        double room = square(radius) - length_squared(offset + way * middle);
        if (room < 0) {
            leave = -UNLIMITED;
        } else if (squared > 0) {
            double half = std::sqrt(room / squared);
            enter_at(middle - half, offset + way * (middle - half));
            leave = std::min(leave, middle + half);
        }
    }

    bool is_empty() const {
        return entry.fraction > leave;
    }

    // It may be behind the start.
    Crossing result() const {
        return is_empty() || leave == -UNLIMITED ? Crossing{} : entry;
    }

private:
    Vector from, travel;
    Crossing entry{-UNLIMITED};
    double leave = UNLIMITED;

    bool enter_at(double fraction, const Vector &normal) {
        bool is_later = fraction > entry.fraction;
        entry = is_later ? Crossing{fraction, normal} : entry;
        return is_later;
    }
};

Crossing enter_box(Clipping line, const Vector &half) {
    for (int axis = 0; axis < 3; axis++) {
        line.between(axis, half[axis]);
    }
    return line.result();
}

Crossing enter_sphere(Clipping line, double z, double radius) {
    line.near({0, 0, z}, radius, uniform(1));
    return line.result();
}

Crossing enter_cylinder(Clipping line, double radius, double half_height) {
    line.near({}, radius, {1, 1, 0});
    line.between(2, half_height);
    return line.result();
}

Crossing enter_capsule(const Clipping &line, double radius, double half_height) {
    Crossing first = enter_sphere(line, half_height, radius);
    if (half_height > 0) {
        first.keep_nearer(enter_sphere(line, -half_height, radius));
        first.keep_nearer(enter_cylinder(line, radius, half_height));
    }
    return first;
}

// The faces' planes hold the hull, so a ray that misses them misses it.
std::optional<Crossing> enter_hull(Clipping line, const Polytope &hull) {
    size_t entered = 0;
    for (size_t face = 0; face < hull.face_normals.size() && !line.is_empty(); face++) {
        entered = line.below(hull.face_normals[face], hull.face_heights[face]) ? face : entered;
    }
    Slice<const uint32_t> corners = hull.face_corners[entered];
    bool is_exact = line.is_empty() || std::all_of(corners.begin(), corners.end(), [&](uint32_t corner) {
                        double height = dot(hull.vertices[corner], hull.face_normals[entered]);
                        return hull.face_heights[entered] - height < 1e-5 * hull.inner_radius;
                    });
    return is_exact ? std::optional(line.result()) : std::nullopt;
}

std::optional<Crossing> try_closed_form(const Clipping &line, const Convex &shape) {
    switch (shape.kind) {
    case ConvexKind::BOX:
        return enter_box(line, shape.half);
    case ConvexKind::CAPSULE:
        return enter_capsule(line, shape.rounding, shape.half.z);
    case ConvexKind::CYLINDER:
        return enter_cylinder(line, shape.half.x, shape.half.z);
    case ConvexKind::HULL:
        return enter_hull(line, *shape.hull);
    default:
        return std::nullopt;
    }
}

// In the part's frame.
Crossing cross_part(const Vector &from, const Vector &travel, const Part &part, double reach) {
    if (part.kind == PartKind::SURFACE) {
        return part.surface->cast_ray(from, travel, reach);
    }
    if (part.kind == PartKind::PLANE) {
        return from.z >= 0 && travel.z < 0 ? Crossing{from.z / -travel.z, {0, 0, 1}} : Crossing{};
    }
    std::optional<Crossing> entry = try_closed_form({from, travel}, part.convex);
    if (!entry) {
        std::optional<Impact> impact = cast_point(from, travel, {&part.convex, identity_transform()});
        entry = impact ? Crossing{impact->fraction, impact->normal} : Crossing{};
    }
    return entry->fraction > 0 ? *entry : Crossing{};
}

} // namespace

std::optional<Impact> cast_ray(const Ray &ray, const Collider &collider, const Transform &pose,
                               double reach) {
    Crossing nearest;
    auto visit = [&](const Part &part) {
        Transform placed = collider.is_plain ? pose : pose * part.pose;
        Crossing found = cross_part(to_local(placed, ray.from), transpose_times(placed.basis, ray.travel),
                                    part, std::min(reach, nearest.fraction));
        nearest.keep_nearer({found.fraction, placed.basis * found.normal});
    };
    collider.visit_parts(pose, {box_around(ray.from, uniform(1e-6)), ray.travel * reach}, visit);
    if (nearest.fraction > reach) {
        return std::nullopt;
    }
    return Impact{nearest.fraction, ray.at(nearest.fraction), normalize(nearest.normal)};
}

} // namespace physics
