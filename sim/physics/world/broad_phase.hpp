// Finds the bodies that are near each other or a region. Each body has loose bounds in one of Bullet's
// trees, so that it needs attention only when it leaves them.
#pragma once

#include <functional>

#include "sim/physics/dynamics/body.hpp"
#include "sim/physics/team.hpp"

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

    using Neighbours = std::vector<std::pair<Body *, Body *>>;
    using Wanted = std::function<bool(const Body &, const Body &)>;

    bool has_unpaired() const {
        return !unpaired.empty();
    }

    // Takes some of the unpaired bodies, and gives, once each and in no fixed order, those of their
    // neighbours by loose bounds that are wanted. `is_wanted` is called on the whole team. Valid until the
    // next call.
    const Neighbours &take_new_neighbours(Team &team, const Wanted &is_wanted);
    // In no fixed order, and maybe more than are in the region.
    void search(const Region &region, Callback<Body &> visitor);
    // Likewise along a ray, within a share of the way that the visitor may shorten.
    void search(const Ray &ray, const double &reach, Callback<Body &> visitor);

    // By their bounds, which follow from their state.
    static bool are_close(const Body &a, const Body &b) {
        return meet(a, b, &Body::bounds);
    }

    // By their loose bounds: if not, they cannot be close until one of them is updated.
    static bool are_neighbours(const Body &a, const Body &b) {
        return meet(a, b, &Body::loose_bounds);
    }

private:
    // With the union of its bodies' groups and bits, as far as it has known them.
    struct Tree {
        btDbvt leaves;
        uint32_t groups = 0;
        GeomBits bits{};

        bool may_meet(const Body &body) const {
            return (groups & body.definition.mask) && bits.may_meet(geom_bits_of(body));
        }
    };

    Tree still, moving;
    std::vector<Body *> planes; // their bounds would spoil a tree
    std::vector<Body *> unplaced, outgrown, unpaired;
    int inserted = 0;              // since the trees were last built
    std::vector<Neighbours> found; // by each member of the team

    static bool reaches_plane(const Body &plane, const Box &box);

    static bool meet(const Body &a, const Body &b, Box Body::*bounds) {
        if (a.has_plane || b.has_plane) {
            return a.has_plane ? reaches_plane(a, b.*bounds) : reaches_plane(b, a.*bounds);
        }
        return overlap(a.*bounds, b.*bounds);
    }

    void find_neighbours(Body &body, const Wanted &is_wanted, Neighbours &neighbours) const;
    void mark_unpaired(Body &body);
    void place_all();
    void refit();
    void rebuild();
};

} // namespace physics
