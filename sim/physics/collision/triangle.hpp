// A solid against one triangle, and against all those of a surface.
#pragma once

#include "sim/physics/collision/contact.hpp"

namespace physics {

// A triangle as one solid sees it.
struct Facing {
    const Triangle *triangle;
    Vector front;  // the unit normal of the side that sees its corners anticlockwise
    Vector up;     // that of the side that pushes: the one with the solid's centre, if it has two
    Vector lowest; // the point of the solid's core that is furthest against `up`
    double gap;    // from the triangle's plane to the solid
};

Facing face_toward(const Solid &solid, const Triangle &triangle);
// Replaces `facings` with the triangles that may be within reach, in an order that depends on the cache. That
// may be null. They last until this thread's next call, or the cache's next use.
void find_facings(const Solid &solid, const std::shared_ptr<const TriangleSurface> &surface,
                  const Reach &reach, CollisionCache *cache, std::vector<Facing> &facings);
// If the patch gets points, `site` is where on the triangle they act, a little in from its edges. `around`
// has the triangles that may hide its corners.
void collide_triangle(const Solid &solid, const Facing &facing, const std::vector<Facing> &around,
                      const Encounter &encounter, Patch &patch, Vector &site);
// `cache` may be null.
void collide_surface(const Solid &solid, const std::shared_ptr<const TriangleSurface> &surface,
                     const Transform &pose, const Encounter &encounter, CollisionCache *cache,
                     Callback<const Patch &> visitor);

// Up to this depth, a solid is resting on a surface or has just struck it, and its way out is not in doubt.
inline double shallow_depth(const Solid &solid) {
    return std::max(GRAZE, solid.shape->inner_radius / 8);
}

} // namespace physics
