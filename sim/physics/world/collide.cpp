// The narrow phase's rounds: which pairs are looked at, and when.
#include <numeric>

#include "sim/physics/stage.hpp"
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

constexpr size_t PAIRS_PER_RUN = 64;
// Pairs are sifted so many at a time, so that those which are left can be fetched ahead of their turn.
constexpr size_t PAIRS_PER_SIFT = 512, PAIRS_AHEAD = 4;

bool has_pace(const ActivePair &entry, Pace pace) {
    auto has = [&](const Body &body) {
        return body.pace == pace && body.pushable && body.listed;
    };
    return has(*entry.ends[0]) || has(*entry.ends[1]);
}

bool has_turn(const ActivePair &entry, Look look) {
    if (look == Look::ALL_PAIRS) {
        return true;
    }
    return has_pace(entry, look == Look::LATE_PAIRS ? Pace::LATE : Pace::FINE) &&
           (!has_pace(entry, Pace::COARSE) || entry.pair->relation == Relation::CONTACT);
}

// Returns whether there is more to do for it. Most are idle and apart, and no branch could guess which.
bool sift(ActivePair &entry) {
    bool is_close = BroadPhase::are_close(*entry.ends[0], *entry.ends[1]);
    entry.is_far = !BroadPhase::are_neighbours(*entry.ends[0], *entry.ends[1]);
    entry.is_sensing = false;
    return is_close || !entry.is_idle;
}

// A pair is looked at again after one substep if all in it that can be pushed is known to be fine.
int substeps_ahead(const Pair &pair, Look look, const Span &span) {
    auto is_fine = [&](const Body &body) {
        return !body.pushable ||
               (body.state.awake && (body.robot || (look != Look::ALL_PAIRS && body.pace != Pace::COARSE)));
    };
    return is_fine(*pair.first) && is_fine(*pair.second) ? 1 : span.substeps;
}

void look_at(const World &world, ActivePair &entry, Look look) {
    Pair &pair = *entry.pair;
    ASSERT(pair.first && pair.listed && pair.key == entry.key);
    if (pair.tick != world.tick) {
        begin_tick(pair, world.tick);
    }
    bool is_close = update_pair(pair, world.span, substeps_ahead(pair, look, world.span));
    entry.ends[0] = pair.first;
    entry.ends[1] = pair.second;
    ASSERT(pair.state.manifolds.size() <= (is_close ? MAX_PATCHES : 0));
    entry.manifolds = pair.state.manifolds.data();
    entry.manifold_count = uint8_t(pair.state.manifolds.size());
    entry.is_sensing = is_close && pair.relation != Relation::CONTACT;
    entry.is_idle = pair.relation == Relation::CONTACT && pair.hash == 0 && pair.state.is_empty();
}

// `begin` and `end` are places in the followed pairs.
void look_at_some(World &world, size_t begin, size_t end, Look look) {
    ASSERT(end - begin <= PAIRS_PER_SIFT);
    ActivePair *busy[PAIRS_PER_SIFT];
    size_t count = 0;
    for (size_t i = begin; i < end; i++) {
        ActivePair &entry = world.active.items[world.followed.items[i]];
        busy[count] = &entry;
        count += size_t(has_turn(entry, look) && sift(entry));
    }
    for (size_t i = 0; i < count; i++) {
        if (i + PAIRS_AHEAD < count) {
            busy[i + PAIRS_AHEAD]->fetch();
            busy[i + PAIRS_AHEAD]->ends[0]->fetch_placement();
            busy[i + PAIRS_AHEAD]->ends[1]->fetch_placement();
        }
        look_at(world, *busy[i], look);
    }
}

void wake_sleepers(World &world, const ActivePair entry) {
    for (Body *body : entry.ends) {
        if (entry.manifold_count > 0 && body->is_sleeping()) {
            world.wake(*body);
        }
    }
}

// Those that were listed after the followed ones were chosen.
void follow_new_pairs(World &world) {
    ASSERT(world.followed.items.size() <= world.considered_pairs &&
           world.considered_pairs <= world.active.items.size());
    for (; world.considered_pairs < world.active.items.size(); world.considered_pairs++) {
        world.followed.items.push_back(uint32_t(world.considered_pairs));
    }
}

void order_followed(World &world) {
    const std::vector<ActivePair> &entries = world.active.items;
    world.followed.order([&](uint32_t a, uint32_t b) { return entries[a].key < entries[b].key; });
}

} // namespace

void World::follow_all_pairs() {
    active.order([](const ActivePair &a, const ActivePair &b) { return a.key < b.key; });
    followed.items.resize(active.items.size());
    std::iota(followed.items.begin(), followed.items.end(), 0);
    followed.ordered = considered_pairs = active.items.size();
}

void World::follow_fine_pairs() {
    follow_all_pairs();
    followed.filter([&](uint32_t place) {
        return has_pace(active.items[place], Pace::FINE) || has_pace(active.items[place], Pace::LATE);
    });
}

void World::collide(Look look) {
    static TraceStage colliding = TRACE_STAGE("collide");
    Stage stage(colliding);
    size_t awake_count = awake.items.size();
    bool is_for_all = look == Look::ALL_PAIRS;
    find_new_pairs();
    if (halted_body) {
        return;
    }
    if (is_for_all) {
        follow_all_pairs();
    }
    // A sleeper that is reached wakes its island, whose pairs then need their turn.
    follow_new_pairs(*this);
    for (size_t begin = 0, end = followed.items.size(); begin < end;
         begin = end, end = followed.items.size()) {
        team->share(end - begin, PAIRS_PER_RUN, [&](size_t from, size_t to, size_t) {
            for (size_t i = begin + from; i < begin + to; i += PAIRS_PER_SIFT) {
                look_at_some(*this, i, std::min(i + PAIRS_PER_SIFT, begin + to), look);
            }
        });
        for (size_t i = begin; i < end && settings.sleep; i++) {
            wake_sleepers(*this, active.items[followed.items[i]]);
        }
        follow_new_pairs(*this);
        look = look == Look::LATE_PAIRS ? Look::FINE_PAIRS : look;
    }
    if (!is_for_all && awake.items.size() > awake_count) {
        follow_fine_pairs(); // what wakes is fine
    }
    order_followed(*this);
}

void World::sense_coarse_paths(int substeps) {
    for (const ActivePair &entry : active.items) {
        if (entry.is_sensing && !has_pace(entry, Pace::FINE)) {
            sense_along_path(*entry.pair, substeps);
        }
    }
}

} // namespace physics
