#include "sim/physics/shapes/collider.hpp"

#include <BulletCollision/CollisionShapes/btConeShape.h>
#include <BulletCollision/CollisionShapes/btCylinderShape.h>
#include <numeric>

using namespace physics;

namespace {

constexpr size_t FEW_PARTS = 8;

Box bounds_of(const Part &part, const Transform &pose) {
    switch (part.kind) {
    case PartKind::CONVEX:
        return Solid{&part.convex, pose}.bounds();
    case PartKind::SURFACE:
        return pose * part.surface->bounds;
    default:
        return pose * Box{uniform(-PHYSICS_RANGE), {PHYSICS_RANGE, PHYSICS_RANGE, 0}};
    }
}

// About the collider's origin. It is the least for a hull, and that of the bounds for the rest.
double radius_of(const Part &part) {
    if (!part.hull) {
        return length(maximum(absolute(part.bounds.low), absolute(part.bounds.high)));
    }
    double radius = 0;
    for (const Vector &vertex : part.hull->vertices) {
        radius = std::max(radius, length(part.pose * vertex));
    }
    return radius;
}

void build_tree(Collider &collider) {
    std::vector<uint32_t> order(collider.parts.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(), [](uint32_t a, uint32_t b) { return shuffled(a) < shuffled(b); });
    for (uint32_t index : order) {
        collider.tree.insert(to_volume(collider.parts[index].bounds), &collider.parts[index]);
    }
}

Collider *make_collider(std::vector<Part> parts) {
    auto *collider = new Collider;
    collider->parts = std::move(parts);
    collider->inner_radius = UNLIMITED;
    for (Part &part : collider->parts) {
        part.bounds = bounds_of(part, part.pose);
        collider->bounds = merge(collider->bounds, part.bounds);
        collider->radius = std::max(collider->radius, radius_of(part));
        bool convex = part.kind == PartKind::CONVEX;
        collider->is_solid &= convex;
        collider->has_solid |= convex;
        collider->is_generated |= part.surface && part.surface->is_generated;
        collider->has_plane |= part.kind == PartKind::PLANE;
        collider->has_round_part |= convex && part.convex.is_round();
        collider->inner_radius =
            std::min(collider->inner_radius, convex ? part.convex.inner_radius : UNLIMITED);
    }
    collider->is_ball =
        collider->parts.size() == 1 && collider->is_solid && collider->parts[0].convex.is_sphere();
    if (collider->parts.size() > FEW_PARTS) {
        build_tree(*collider);
    }
    return collider;
}

Part make_part(PartKind kind) {
    return {kind, identity_transform(), {}, {}, nullptr, nullptr, nullptr};
}

Collider *make_plain(const Part &part) {
    Collider *collider = make_collider({part});
    collider->is_plain = true;
    return collider;
}

// Bullet's margins show as gaps and rounded corners, so our shapes have none.
std::shared_ptr<const btConvexShape> make_core(ConvexKind kind, const btVector3 &half) {
    std::shared_ptr<btConvexInternalShape> core;
    if (kind == ConvexKind::CONE) {
        core = std::make_shared<btConeShapeZ>(half.x(), 2 * half.z());
    } else if (kind == ConvexKind::CYLINDER) {
        core = std::make_shared<btCylinderShapeZ>(half);
    } else {
        return nullptr;
    }
    core->setMargin(0);
    core->setImplicitShapeDimensions(half);
    return core;
}

Collider *make_primitive(ConvexKind kind, const Vector &half, double rounding, double inner_radius) {
    Part part = make_part(PartKind::CONVEX);
    part.primitive = make_core(kind, to_bullet(half));
    part.convex = {kind, half, rounding, inner_radius, part.primitive.get(), nullptr, nullptr};
    return make_plain(part);
}

Collider *make_surface(std::unique_ptr<TriangleSurface> surface) {
    Part part = make_part(PartKind::SURFACE);
    part.surface = std::move(surface);
    return make_collider({part});
}

bool check_range(const float *values, size_t count, const char *what, Error *error) {
    for (size_t i = 0; i < count; i++) {
        if (!(std::fabs(values[i]) <= PHYSICS_RANGE)) {
            return error_set(error, ERROR_INVALID, "%s must lie within %g m of the origin, but one is at %g",
                             what, PHYSICS_RANGE, values[i]);
        }
    }
    return true;
}

void visit_triangles(const TriangleSurface &surface, const Transform &pose, const Region &region,
                     Callback<const Piece &> visitor) {
    surface.visit(to_local(pose, region), [&](const Triangle &local) {
        Triangle triangle = local;
        for (int i = 0; i < 3; i++) {
            triangle.corners[i] = pose * local.corners[i];
            triangle.wings[i] = pose * local.wings[i];
        }
        Convex shape = make_triangle(triangle.corners);
        visitor({PartKind::SURFACE, {&shape, identity_transform()}, &triangle});
    });
}

} // namespace

void Collider::visit_parts(const Transform &pose, const Region &region,
                           Callback<const Part &> visitor) const {
    if (parts.size() == 1) {
        visitor(parts[0]);
        return;
    }
    Region local = to_local(pose, region);
    if (parts.size() <= FEW_PARTS) {
        for (const Part &part : parts) {
            if (local.meets(part.bounds)) {
                visitor(part);
            }
        }
        return;
    }
    search_region(tree, local, [&](const void *part) { visitor(*static_cast<const Part *>(part)); });
}

void Collider::visit_solids(const Transform &pose, const Region &region,
                            Callback<const Solid &> visitor) const {
    visit_parts(pose, region, [&](const Part &part) {
        if (part.kind == PartKind::CONVEX) {
            visitor({&part.convex, pose * part.pose});
        }
    });
}

void Collider::visit_pieces(const Transform &pose, const Region &region,
                            Callback<const Piece &> visitor) const {
    visit_parts(pose, region, [&](const Part &part) {
        if (part.kind == PartKind::SURFACE) {
            visit_triangles(*part.surface, pose * part.pose, region, visitor);
        } else {
            visitor({part.kind, {&part.convex, pose * part.pose}, nullptr});
        }
    });
}

Box Collider::bounds_at(const Transform &pose) const {
    if (is_plain) {
        return bounds_of(parts[0], pose);
    }
    // Most of robots' links are this, and it needs only one of the part's axes.
    if (const Part &part = parts[0];
        parts.size() == 1 && is_solid && part.convex.kind == ConvexKind::CAPSULE) {
        Vector reach = absolute(pose.basis * part.pose.basis.axis[2]) * part.convex.half.z;
        return box_around(pose * part.pose.origin, reach + uniform(part.convex.rounding));
    }
    if (parts.size() == 1) {
        return bounds_of(parts[0], pose * parts[0].pose);
    }
    return pose * bounds;
}

Collider *collider_plane(void) {
    return make_plain(make_part(PartKind::PLANE));
}

Collider *collider_box(Vec3 size) {
    Vector half = widen(size) * 0.5;
    return make_primitive(ConvexKind::BOX, half, 0, std::min({half.x, half.y, half.z}));
}

Collider *collider_sphere(float radius) {
    return collider_capsule(radius, 0);
}

Collider *collider_capsule(float radius, float height) {
    return make_primitive(ConvexKind::CAPSULE, {0, 0, height / 2.0}, radius, radius);
}

Collider *collider_cylinder(float radius, float height) {
    return make_primitive(ConvexKind::CYLINDER, {radius, radius, height / 2.0}, 0,
                          std::min(radius, height / 2));
}

Collider *collider_cone(float radius, float height) {
    double inner_radius = height / 2.0 * radius / length(Vector{radius, height, 0});
    return make_primitive(ConvexKind::CONE, {radius, radius, height / 2.0}, 0, inner_radius);
}

Collider *collider_hull(const Vec3 *points, size_t count, Error *error) {
    if (!check_range(reinterpret_cast<const float *>(points), 3 * count, "a hull's points", error)) {
        return nullptr;
    }
    Part part = make_part(PartKind::CONVEX);
    part.hull = Polytope::around(points, count);
    if (!part.hull) {
        error_set(error, ERROR_INVALID, "a hull needs at least 4 points that do not all lie in one plane");
        return nullptr;
    }
    part.convex = {ConvexKind::HULL, {}, 0, part.hull->inner_radius, nullptr, part.hull.get(), nullptr};
    part.pose.origin = part.hull->center;
    return make_collider({part});
}

Collider *collider_mesh(const Vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                        size_t triangle_count, Error *error) {
    if (!check_range(reinterpret_cast<const float *>(vertices), 3 * vertex_count, "a mesh's vertices",
                     error)) {
        return nullptr;
    }
    for (size_t i = 0; i < 3 * triangle_count; i++) {
        if (indices[i] >= vertex_count) {
            error_set(error, ERROR_INVALID, "triangle %zu names vertex %u, but the mesh has %zu", i / 3,
                      indices[i], vertex_count);
            return nullptr;
        }
    }
    std::unique_ptr<TriangleSurface> mesh = make_mesh(vertices, vertex_count, indices, triangle_count);
    if (!mesh) {
        error_set(error, ERROR_INVALID, "the mesh has no triangle with an area");
        return nullptr;
    }
    return make_surface(std::move(mesh));
}

Collider *collider_heightfield(const float *heights, size_t rows, size_t columns, float size_x, float size_y,
                               Error *error) {
    if (rows < 2 || columns < 2) {
        error_set(error, ERROR_INVALID, "a heightfield needs at least 2 rows and 2 columns, not %zu and %zu",
                  rows, columns);
        return nullptr;
    }
    if (!check_range(heights, rows * columns, "heights", error)) {
        return nullptr;
    }
    return make_surface(make_heightfield(heights, rows, columns, size_x, size_y));
}

Collider *collider_generated(const GeneratedSurface *surface) {
    return make_surface(make_generated(*surface));
}

Collider *collider_compound(const ColliderChild *children, size_t count, Error *error) {
    if (count == 0) {
        error_set(error, ERROR_INVALID, "a compound needs at least one child");
        return nullptr;
    }
    std::vector<Part> parts;
    for (const ColliderChild *child = children; child < children + count; child++) {
        if (parts.size() + child->collider->parts.size() > COLLIDER_MAX_PARTS) {
            error_set(error, ERROR_LIMIT, "a compound may have at most %d parts", COLLIDER_MAX_PARTS);
            return nullptr;
        }
        for (Part part : child->collider->parts) {
            part.pose = widen(child->pose) * part.pose;
            parts.push_back(part);
        }
    }
    return make_collider(std::move(parts));
}

const Collider *collider_retain(const Collider *collider) {
    if (collider) {
        refcount_retain(&collider->owners);
    }
    return collider;
}

void collider_release(const Collider *collider) {
    if (collider && refcount_release(&collider->owners)) {
        delete collider;
    }
}

bool collider_is_solid(const Collider *collider) {
    return collider->is_solid;
}

Bounds collider_bounds(const Collider *collider) {
    return {narrow(collider->bounds.low), narrow(collider->bounds.high)};
}
