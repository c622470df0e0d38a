// Finds the bodies that are near each other or a region. Each body has loose bounds in one of Bullet's
// trees, so that it needs attention only when it leaves them.
#pragma once

#include <functional>

#include "sim/physics/collector.hpp"
#include "sim/physics/dynamics/body.hpp"

namespace physics {

class BroadPhase {
public:
    // For a world that so many threads may step.
    void begin(size_t thread_count);
    // After its bounds changed.
    void update(Body &body);

    // Calls `move` for each body, on the whole team, and then does as above.
    template <typename Move>
    void update_all(Team &team, const std::vector<Body *> &bodies, const Move &move) {
        auto find = [&](const Run &run, std::vector<Update> &found) {
            run.visit_fetched(bodies, &Body::fetch_for_moving, [&](Body &body) {
                move(body);
                if (Update needed = loosen_again(body); needed.is_outgrown || needed.is_unpaired) {
                    found.push_back(needed);
                }
            });
        };
        update_collector.collect(team, bodies.size(), MOVES_PER_RUN, updates, find);
        for (const Update &needed : updates) {
            list(needed);
        }
    }

    // After its definition or its joints changed: looks for all its neighbours again.
    void reset(Body &body);
    // After its home changed.
    void follow_home(Body &body);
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
    static constexpr size_t MOVES_PER_RUN = 32, MOST_MOVING_TREES = 8;

    // The lists that a body has to join.
    struct Update {
        Body *body;
        uint8_t tree;
        bool is_outgrown, is_unpaired;
    };

    // The union of some bodies' groups and bits, as far as it has known them.
    struct Kinds {
        uint32_t groups = 0;
        GeomBits bits{};

        bool may_meet(const Body &body) const {
            return (groups & body.definition.mask) && bits.may_meet(geom_bits_of(body));
        }
    };

    struct alignas(CACHE_LINE) Tree {
        btDbvt leaves;
        std::vector<Body *> outgrown;
    };

    // The first is of static bodies. Those that move are split by home among the others, so that a thread
    // can update the tree of its own bodies.
    std::vector<Tree> trees;
    Kinds still, moving;
    std::vector<Body *> planes; // their bounds would spoil a tree
    std::vector<Body *> unplaced, unpaired;
    size_t inserted = 0; // since the trees were last built
    std::vector<Update> updates;
    Collector<Update> update_collector;
    Neighbours neighbours;
    Collector<Neighbours::value_type> neighbour_collector;

    static bool reaches_plane(const Body &plane, const Box &box);

    static bool meet(const Body &a, const Body &b, Box Body::*bounds) {
        if (a.has_plane || b.has_plane) {
            return a.has_plane ? reaches_plane(a, b.*bounds) : reaches_plane(b, a.*bounds);
        }
        return overlap(a.*bounds, b.*bounds);
    }

    void find_neighbours(Body &body, const Wanted &is_wanted, Neighbours &found) const;
    Update loosen_again(Body &body) const;
    void list(const Update &needed);
    size_t count_leaves() const;
    uint8_t tree_for(const Body &body) const;
    void place_all();
    void refit(Team &team);
    static void refit_tree(Tree &tree);
    void prepare_search();
    void rebuild();
};

} // namespace physics
