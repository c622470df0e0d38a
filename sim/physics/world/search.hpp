// Which bodies a query is about.
#pragma once

#include "sim/physics/world/world.hpp"

namespace physics {

inline bool accepts(const QueryFilter *filter, const Body &body) {
    const PhysicsBody &definition = body.definition;
    if (!filter) {
        return !definition.sensor;
    }
    bool in_groups =
        filter->group == 0 || ((filter->group & definition.mask) && (definition.group & filter->mask));
    return body.id != filter->ignore && in_groups && (filter->sensors || !definition.sensor) &&
           (!filter->accept || filter->accept(filter->context, body.id));
}

// In id order. Which bodies it finds follows from their state, not from the trees.
inline std::vector<const Body *> bodies_in(const World &world, const Region &region,
                                           const QueryFilter *filter) {
    std::vector<const Body *> found;
    world.broad_phase.search(region, [&](const Body &body) {
        if (region.meets(body.bounds) && accepts(filter, body)) {
            found.push_back(&body);
        }
    });
    std::sort(found.begin(), found.end(), [](const Body *a, const Body *b) { return a->id < b->id; });
    return found;
}

} // namespace physics
