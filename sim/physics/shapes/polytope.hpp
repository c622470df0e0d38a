// The convex hull of some points.
#pragma once

#include <memory>
#include <vector>

#include "sim/physics/geometry.hpp"
#include "sim/physics/slice.hpp"

namespace physics {

// A list of numbers for each of several things, in one array.
struct Lists {
    std::vector<uint32_t> items, starts{0};

    void add(const std::vector<uint32_t> &list) {
        items.insert(items.end(), list.begin(), list.end());
        starts.push_back(items.size());
    }

    Slice<const uint32_t> operator[](size_t index) const {
        return slice_of(items, starts[index], starts[index + 1]);
    }
};

constexpr int MAX_FACE_CORNERS = 24;

// Four numbers on every CPU, so that ties between vertices fall alike everywhere.
using Quad = float __attribute__((vector_size(16)));

struct Polytope {
    // Where two of the faces below meet.
    struct Edge {
        uint32_t ends[2], faces[2];
    };

    struct FourVertices {
        Quad x, y, z;
    };

    // Vertices are relative to `center`, the centre of mass.
    Vector center;
    std::vector<Vector> vertices;
    std::vector<FourVertices> packed; // the same, if they are so few that looking at all beats climbing
    Lists neighbours;
    std::vector<uint32_t> triangles; // wound outward
    double inner_radius;

    // Faces for contact: nearly flat patches are merged, and long outlines thinned.
    std::vector<Vector> face_normals;
    std::vector<double> face_heights; // above the centre
    Lists face_corners;               // anticlockwise from outside
    Lists vertex_faces;
    std::vector<Edge> edges;

    std::vector<uint32_t> landmarks; // where climbs start

    // Null if the points enclose no volume.
    static std::unique_ptr<Polytope> around(const Vec3 *points, size_t count);

    // To single precision.
    uint32_t furthest_vertex(const Vector &direction) const;
};

} // namespace physics
