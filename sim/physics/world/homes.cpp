// Keeps bodies that are near each other on one thread.
//
// Space is cut in two at the median body, and each half again, and a body's home is the path to its cell. The
// lists of bodies, pairs and joints are in order of home, and then of id. So a thread, which takes a stretch
// of each list, has one region, and shares only the bodies at its edge.
//
// Homes depend on the threads and on history, so no result may depend on them. Whatever needs its bodies or
// constraints in id order restores it (solver/id_order.hpp).
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

constexpr uint64_t TICKS_BETWEEN_MOVES = 32;
// With several cells for each thread, the lists can be cut evenly and still near the edge of a cell.
constexpr size_t CELLS_PER_THREAD = 8, LEAST_CELL_BODIES = 24;

struct Resident {
    Vector position;
    Body *body;
};

// The one with the greatest variance. The weights keep a round heap from changing its axis every time.
int widest_axis(const Slice<Resident> &residents) {
    constexpr Vector WEIGHTS{1, 0.7, 0.5};
    Vector sum{};
    Vector squares{};
    for (const Resident &resident : residents) {
        Vector offset = resident.position - residents.first->position;
        sum += offset;
        squares += multiply(offset, offset);
    }
    return largest_axis(multiply(squares - multiply(sum, sum) / double(residents.size()), WEIGHTS));
}

// Shares out `width` homes from `first`. Lists those whose home has changed.
void divide(const Slice<Resident> &residents, uint32_t first, uint32_t width, size_t cells,
            std::vector<Body *> &moved) {
    if (cells <= 1 || width == 1 || residents.size() < 2 * LEAST_CELL_BODIES) {
        for (const Resident &resident : residents) {
            if (resident.body->home != first) {
                resident.body->home = uint8_t(first);
                moved.push_back(resident.body);
            }
        }
        return;
    }
    int axis = widest_axis(residents);
    Resident *middle = residents.first + residents.size() / 2;
    std::nth_element(residents.first, middle, residents.last, [&](const Resident &a, const Resident &b) {
        return std::make_pair(a.position[axis], a.body) < std::make_pair(b.position[axis], b.body);
    });
    divide({residents.first, middle}, first, width / 2, (cells + 1) / 2, moved);
    divide({middle, residents.last}, first + width / 2, width / 2, (cells + 1) / 2, moved);
}

// Returns whether any has moved.
bool move_bodies(World &world) {
    std::vector<Resident> residents;
    residents.reserve(world.awake.items.size());
    for (Body *body : world.awake.items) {
        residents.push_back({body->center, body});
    }
    std::vector<Body *> moved;
    divide({residents.data(), residents.data() + residents.size()}, 0, HOME_COUNT,
           CELLS_PER_THREAD * world.team->size(), moved);
    for (Body *body : moved) {
        world.broad_phase.follow_home(*body);
    }
    return !moved.empty();
}

void move_pairs(World &world) {
    std::vector<ActivePair> moved;
    world.active.filter([&](const ActivePair &entry) {
        uint8_t home = home_of_pair(*entry.ends[0], *entry.ends[1]);
        if (home != entry.home) {
            moved.push_back(entry);
            moved.back().home = home;
        }
        return home == entry.home;
    });
    world.active.items.insert(world.active.items.end(), moved.begin(), moved.end());
    world.order_pairs();
}

} // namespace

void World::order_awake() {
    awake.order(
        [](const Body *a, const Body *b) { return std::tie(a->home, a->id) < std::tie(b->home, b->id); });
}

void World::order_active_joints() {
    // Where threads share them, a joint follows its body, so that a list may be cut within a cell.
    auto rank = [&](const Joint *joint) {
        const Body &body = joint->b->pushable ? *joint->b : *joint->a;
        return std::make_tuple(body.home, next_move_tick > 0 ? body.id : 0, joint->id);
    };
    std::sort(active_joints.begin(), active_joints.end(),
              [&](const Joint *a, const Joint *b) { return rank(a) < rank(b); });
}

void World::review_homes() {
    if (team->size() > 1 && tick >= next_move_tick) {
        next_move_tick = tick + TICKS_BETWEEN_MOVES;
        if (move_bodies(*this)) {
            awake.ordered = 0;
            pairs_are_at_home = false;
            if (joints_are_listed) {
                order_active_joints();
            }
        }
    }
    if (!std::exchange(pairs_are_at_home, true) && next_move_tick > 0) {
        move_pairs(*this);
    }
}

} // namespace physics
