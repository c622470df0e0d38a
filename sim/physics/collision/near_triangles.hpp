// The triangles of a surface that a solid may reach.
#pragma once

#include "sim/physics/collision/triangle.hpp"

namespace physics {

// The solid and the reach are in the surface's frame. `cache` may be null, and changes only the order. The
// facings point at triangles that last until this thread's next call.
void find_facings(const Solid &solid, const std::shared_ptr<const TriangleSurface> &surface,
                  const Reach &reach, CollisionCache *cache, std::vector<Facing> &facings);

} // namespace physics
