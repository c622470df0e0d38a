// Convex hulls of points, by Quickhull. The points are snapped to a grid of a million steps along each axis,
// where the tests for sides are exact, so flat faces and repeated points cannot confuse it.
#pragma once

#include <stdint.h>

#include "base/memory.h"
#include "sim/math/vector.h"

typedef struct ConvexHull {
    ARRAY(Vec3) points;      // some of those given
    ARRAY(uint32_t) indices; // triangles, anticlockwise from outside; none if the points lie in a plane
} ConvexHull;

// Takes the point that stands out furthest each time, up to `most_points`. The order of `points` does not
// matter.
ConvexHull convex_hull_create(const Vec3 *points, size_t count, size_t most_points);
double convex_hull_volume(const ConvexHull *hull);
void convex_hull_free(ConvexHull *hull);
