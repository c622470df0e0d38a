// Surfaces of triangles: meshes and heightfields.
#pragma once

#include <memory>

#include "sim/physics/callback.hpp"
#include "sim/physics/ray.hpp"

namespace physics {

struct Triangle {
    Vector corners[3];
    // The far corner of the triangle across the edge from corner i to the next, where there is one.
    Vector wings[3];
    bool has_wing[3];
    bool one_sided;        // it pushes only toward the side that sees its corners anticlockwise
    bool encloses = false; // it is part of a closed surface, whose outside is that side

    Vector normal() const {
        return normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
    }

    Box bounds() const {
        return merge(merge(Box{corners[0], corners[0]}, corners[1]), corners[2]);
    }
};

class TriangleSurface {
public:
    virtual ~TriangleSurface() = default;

    // Visits, in a fixed order, each triangle whose bounds meet the region; maybe twice, if it travels.
    virtual void visit(const Region &region, Callback<const Triangle &> visitor) const = 0;
    // The first crossing, from either side. One beyond `reach`, a share of the way, may be left out.
    virtual Crossing cast_ray(const Vector &from, const Vector &travel, double reach) const = 0;

    Box bounds;
    bool encloses_volume = false;
    bool is_generated = false; // so visiting all of it would take too long
};

// Null if no triangle has an area.
std::unique_ptr<TriangleSurface> make_mesh(const Vec3 *vertices, size_t vertex_count, const uint32_t *indices,
                                           size_t triangle_count);
std::unique_ptr<TriangleSurface> make_heightfield(const float *heights, size_t rows, size_t columns,
                                                  double size_x, double size_y);
std::unique_ptr<TriangleSurface> make_generated(const GeneratedSurface &description);

} // namespace physics
