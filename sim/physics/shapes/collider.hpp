// A collider is a flat list of parts, and a part is one piece or a surface of many.
#pragma once

#include "sim/physics/shapes/convex.hpp"
#include "sim/physics/shapes/surface.hpp"
#include "sim/physics/tree.hpp"

namespace physics {

enum class PartKind {
    CONVEX,
    SURFACE,
    PLANE,
};

struct Part {
    PartKind kind;
    Transform pose; // in the collider's frame
    Box bounds;     // likewise
    Convex convex;
    std::shared_ptr<const btConvexShape> primitive;
    std::shared_ptr<const Polytope> hull;
    std::shared_ptr<const TriangleSurface> surface;
};

// A convex part, one triangle of a surface, or a plane, in the world. A plane has only `solid.pose`.
struct Piece {
    PartKind kind;
    Solid solid;
    const Triangle *triangle;
};

} // namespace physics

struct Collider {
    RefCount owners{};
    std::vector<physics::Part> parts;
    btDbvt tree; // of the parts, if there are many
    physics::Box bounds;
    double radius = 0;       // about the origin
    double inner_radius = 0; // of the thinnest convex part
    bool is_ball = false;
    bool is_plain = false; // one convex part or plane, in the collider's own frame
    bool is_solid = true, has_solid = false, has_plane = false, has_round_part = false, is_generated = false;

    // These visit what is near the region, which is in the world, in a fixed order.
    void visit_parts(const physics::Transform &pose, const physics::Region &region,
                     physics::Callback<const physics::Part &> visitor) const;
    void visit_solids(const physics::Transform &pose, const physics::Region &region,
                      physics::Callback<const physics::Solid &> visitor) const;
    void visit_pieces(const physics::Transform &pose, const physics::Region &region,
                      physics::Callback<const physics::Piece &> visitor) const;
    physics::Box bounds_at(const physics::Transform &pose) const;
};
