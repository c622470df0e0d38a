// The convex hull of some points.
#pragma once

#include <memory>
#include <vector>

#include "sim/physics/geometry.hpp"

namespace physics {

// A list of numbers for each of several things, in one array.
struct Lists {
    std::vector<uint32_t> items, starts{0};

    struct Span {
        const uint32_t *first, *last;

        const uint32_t *begin() const {
            return first;
        }

        const uint32_t *end() const {
            return last;
        }
    };

    void add(const std::vector<uint32_t> &list) {
        items.insert(items.end(), list.begin(), list.end());
        starts.push_back(items.size());
    }

    Span operator[](size_t index) const {
        return {items.data() + starts[index], items.data() + starts[index + 1]};
    }
};

constexpr int MAX_FACE_CORNERS = 24;

struct Polytope {
    // Vertices are relative to `center`, the centre of mass.
    Vector center;
    std::vector<Vector> vertices;
    Lists neighbours;
    std::vector<uint32_t> triangles; // wound outward
    double inner_radius;

    // Faces for contact: nearly flat patches are merged, and long outlines thinned.
    std::vector<Vector> face_normals;
    Lists face_corners; // anticlockwise from outside
    Lists vertex_faces;

    std::vector<uint32_t> landmarks; // where searches for a vertex start

    // Null if the points enclose no volume.
    static std::unique_ptr<Polytope> around(const Vec3 *points, size_t count);

    uint32_t furthest_vertex(const Vector &direction) const;
};

} // namespace physics
