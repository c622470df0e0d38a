// Finds the bodies that are near each other or a region. Each body has loose bounds in one of Bullet's
// trees, so that it needs attention only when it leaves them.
#pragma once

#include "sim/physics/dynamics/body.hpp"

namespace physics {

class BroadPhase {
public:
    // After its bounds changed.
    void update(Body &body);
    // After its definition or its joints changed: looks for all its neighbours again.
    void reset(Body &body);
    void remove(Body &body);
    // Drops what it knows of removed bodies, so that they may be freed.
    void forget_removed();

    // Visits, in no fixed order, pairs whose loose bounds may have begun to overlap, and some others.
    void visit_new_neighbours(Callback<Body &, Body &> visitor);
    // In no fixed order, and maybe more than are in the region.
    void search(const Region &region, Callback<Body &> visitor);

    // By their bounds, which follow from their state.
    static bool are_close(const Body &a, const Body &b);
    // By their loose bounds: if not, they cannot be close until one of them is updated.
    static bool are_neighbours(const Body &a, const Body &b);

private:
    btDbvt still, moving;
    std::vector<Body *> planes; // their bounds would spoil a tree
    std::vector<Body *> unplaced, unpaired;
    int inserted = 0; // since the trees were last built

    void mark_unpaired(Body &body);
    void place_all();
    void rebuild();
};

} // namespace physics
