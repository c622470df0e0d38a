// The separating axis test, for cores that overlap deeply. The least overlap of two polytopes is along the
// normal of a face, or along the cross product of an edge of each. Two edges give a face of the Minkowski
// difference only if their arcs on the Gauss map cross (Gregorius, "The Separating SeparatingAxis Test
// between Convex Polyhedra", 2013). For that, each edge e with the face normals n1 and n2 must be on its
// solid's outline as seen along the other edge f:
//
//     (n1 . f) (n2 . f) <= 0.
#include "sim/physics/collision/search.hpp"

namespace physics {
namespace {

// Hulls with more pairs of edges than this are so round that their faces come close enough.
constexpr size_t MAX_EDGE_PAIRS = 40000;

// Only a hull's has sides. The others' stand for every edge in their direction.
struct Edge {
    Vector along, sides[2];

    bool is_outline_along(const Vector &view) const {
        return dot(sides[0], view) * dot(sides[1], view) <= 0;
    }
};

size_t count_edges(const Convex &shape) {
    if (shape.kind == ConvexKind::CAPSULE) {
        return shape.is_sphere() ? 0 : 1;
    }
    return shape.hull ? shape.hull->edges.size() : 3;
}

Edge edge_of(const Convex &shape, size_t index) {
    if (const Polytope *hull = shape.hull) {
        const Polytope::Edge &edge = hull->edges[index];
        return {hull->vertices[edge.ends[1]] - hull->vertices[edge.ends[0]],
                {hull->face_normals[edge.faces[0]], hull->face_normals[edge.faces[1]]}};
    }
    if (shape.kind == ConvexKind::TRIANGLE) {
        return {shape.corners[(index + 1) % 3] - shape.corners[index], {}};
    }
    return {unit_axis(2 - int(index)), {}};
}

template <typename Visit> void visit_face_normals(const Solid &solid, const Visit &visit) {
    const Convex &shape = *solid.shape;
    const Matrix &basis = solid.pose.basis;
    if (shape.hull) {
        for (const Vector &normal : shape.hull->face_normals) {
            visit(basis * normal);
        }
    } else if (shape.kind == ConvexKind::TRIANGLE) {
        Vector normal = basis * normalize(cross(edge_of(shape, 0).along, edge_of(shape, 1).along));
        visit(normal);
        visit(-normal);
    } else {
        // A capsule has no faces, but any axis is safe to try.
        for (const Vector &axis : basis.axis) {
            visit(axis);
            visit(-axis);
        }
    }
}

} // namespace

Vector find_least_overlap(const Solid &a, const Solid &b) {
    SeparatingAxis best{{0, 0, 1}, -UNLIMITED};
    auto offer = [&](const Vector &normal) {
        double gap = gap_along(a, b, normal);
        if (gap > best.gap) {
            best = {normal, gap};
        }
    };
    visit_face_normals(b, [&](const Vector &normal) { offer(-normal); });
    visit_face_normals(a, offer);
    size_t count_a = count_edges(*a.shape);
    size_t count_b = count_edges(*b.shape);
    if (count_a * count_b > MAX_EDGE_PAIRS) {
        return best.normal;
    }
    Matrix to_a = transpose_times(a.pose.basis, b.pose.basis);
    for (size_t j = 0; j < count_b; j++) {
        Edge local = edge_of(*b.shape, j);
        Edge of_b{to_a * local.along, {to_a * local.sides[0], to_a * local.sides[1]}};
        for (size_t i = 0; i < count_a; i++) {
            Edge of_a = edge_of(*a.shape, i);
            if (of_a.is_outline_along(of_b.along) && of_b.is_outline_along(of_a.along)) {
                Vector normal = a.pose.basis * normalize(cross(of_a.along, of_b.along));
                offer(normal);
                offer(-normal);
            }
        }
    }
    return best.normal;
}

} // namespace physics
