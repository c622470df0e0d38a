// Convex shapes made from a model, in the model's coordinates. They are assets of their own, so a recording
// keeps the very hulls that it ran with. Load them as ASSET_HULL or ASSET_DECOMPOSITION (loader.h).
#pragma once

#include <stdint.h>

#include "sim/assets/asset.h"
#include "sim/math/vector.h"

enum {
    HULL_MAX_POINTS = 256
};

typedef struct Hull {
    const Vec3 *points; // at most HULL_MAX_POINTS: those that stand out furthest
    uint32_t point_count;
    const uint32_t *indices; // triangles, anticlockwise from outside; none if the points lie in a plane
    uint32_t index_count;
} Hull;

typedef struct Hulls {
    const Asset *model; // what to draw
    const Hull *items;  // exactly one in an ASSET_HULL
    uint32_t count;
    Hash shape_hash; // of the points alone, for state hashes
} Hulls;
