// From a normal to the points of a patch.
#pragma once

#include <cassert>

#include "sim/physics/collision/contact.hpp"

namespace physics {

// In metres. A point on the edge between two faces must not be lost to both.
constexpr double ON_EDGE = 4e-6;

// Gathers the candidates for one patch, and leaves out those that are out of reach.
class Gatherer {
public:
    // No point is nearer than `gap`, though a hull's merged face may make it seem so.
    Gatherer(const Vector &along, const Reach &reach, double gap = -UNLIMITED)
        : normal(along), margin(reach.along(along)), least(gap) {
    }

    void add(const Vector &position, double distance) {
        assert(count < COUNT_OF(points));
        distance = std::max(distance, least);
        points[count] = {position, distance};
        count += size_t(distance <= margin);
        deepest = std::min(deepest, distance);
    }

    void finish(Patch &patch) const {
        patch.normal = normal;
        choose_points(points, count, patch);
    }

    const Vector normal;
    const double margin;
    double deepest = UNLIMITED; // of all that it was offered

private:
    const double least;
    PatchPoint points[3 * MAX_FACE_CORNERS + 4];
    size_t count = 0;
};

// Adds the points where the polygons that the solids turn to each other overlap, seen along the normal.
void add_facing_points(const Solid &a, const Solid &b, Gatherer &gatherer);
// The patch along any normal.
void clip_along(const Solid &a, const Solid &b, const Vector &normal, const Reach &reach, Patch &patch);
// The patch along their contact normal, which always holds the deepest point.
void make_patch(const Solid &a, const Solid &b, const Separation &found, const Reach &reach, Patch &patch);

} // namespace physics
