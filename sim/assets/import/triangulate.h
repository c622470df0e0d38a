// Cuts polygons into triangles by clipping ears. assimp's own step folds triangles over on some concave
// polygons with corners in line, which changes a collider's shape.
#pragma once

#include <stdint.h>

#include "sim/math/vector.h"

// Fills in 3 * (count - 2) indices of `corners`, turning the same way as the polygon. It may be concave, a
// little warped, or reach its holes by a doubled edge. One that crosses itself still gives that many.
void triangulate(const Vec3 *corners, uint32_t count, uint32_t *indices);
