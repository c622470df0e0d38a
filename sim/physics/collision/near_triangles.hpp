// The triangles of a surface that are around one solid. A pair keeps them from tick to tick.
#pragma once

#include <memory>
#include <vector>

#include "sim/physics/cache_line.hpp"
#include "sim/physics/shapes/surface.hpp"

namespace physics {

// What the sieve reads of four triangles, one to a lane.
struct alignas(16) FourTriangles {
    float corners[3][3][4]; // by corner and axis, from the anchor
    float is_one_sided[4];
    float tolerance[4]; // covers the rounding of whatever is found from the corners
};

struct NearTriangles {
    std::shared_ptr<const TriangleSurface> surface;
    Box box;       // it has the triangles whose bounds meet this
    Vector anchor; // see anchor_near
    std::vector<Triangle> triangles;
    std::vector<FourTriangles> packed; // the same; the last is filled up with repeats
    uint64_t passed = 0;               // a bit for each of the first 64 that passed the sieve last time

    // Asks for what the next look will probably read.
    void fetch() const {
        prefetch_between(packed.data(), packed.data() + packed.size(), Access::READ);
        for (uint64_t rest = passed; rest != 0; rest &= rest - 1) {
            prefetch(&triangles[__builtin_ctzll(rest)]);
        }
    }
};

// What a pair remembers to save time. It changes no result, so it is neither saved nor hashed, and it stays
// valid whatever becomes of the pair's colliders.
struct CollisionCache {
    std::unique_ptr<NearTriangles> near;
};

// At least the triangles that meet `box`, for a solid at `position`. Which others it has, and in what order,
// depends on the cache, which may be null. They are in the cache or in `scratch`.
NearTriangles &find_near_triangles(const std::shared_ptr<const TriangleSurface> &surface, const Box &box,
                                   const Vector &position, const Vector &travel, CollisionCache *cache,
                                   NearTriangles &scratch);

} // namespace physics
