// The narrow phase's rounds: which pairs are looked at, and when.
#include "sim/physics/stage.hpp"
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

constexpr size_t PAIRS_PER_RUN = 32, GLANCES_PER_RUN = 512;
// Pairs are picked so many at a time, so that those which need a look can be fetched ahead of their turn.
constexpr size_t PAIRS_PER_BATCH = 512, PAIRS_AHEAD = 5;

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
bool needs_look(const ActivePair &entry) {
    bool is_close = BroadPhase::are_close(*entry.ends[0], *entry.ends[1]);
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

void look_at(World &world, ActivePair &entry, Look look) {
    Pair &pair = *entry.pair;
    ASSERT(pair.first && pair.listed && pair.key() == entry.key);
    if (pair.tick != world.tick) {
        begin_tick(pair, world.tick);
    }
    bool is_close = update_pair(pair, world.span, substeps_ahead(pair, look, world.span));
    entry.ends[0] = pair.first;
    entry.ends[1] = pair.second;
    ASSERT(pair.state.manifolds.size() <= (is_close ? MAX_PATCHES : 0));
    entry.manifolds = pair.state.manifolds.data();
    entry.manifold_count = uint8_t(pair.state.manifolds.size());
    for (size_t i = 0; i < std::min<size_t>(entry.manifold_count, COUNT_OF(entry.lane_kinds)); i++) {
        entry.lane_kinds[i] = lane_kind_of(entry.manifolds[i]);
    }
    entry.is_sensing = is_close && pair.relation != Relation::CONTACT;
    world.has_sensed.raise_if(entry.is_sensing);
    entry.is_idle = pair.relation == Relation::CONTACT && pair.hash == 0 && pair.state.is_empty();
}

// Each stage finds the address for the next.
void fetch_triangles_ahead(const Slice<ActivePair *> &waiting) {
    auto near = [&](size_t ahead) {
        return ahead < waiting.size() ? waiting.first[ahead]->pair->cache.near.get() : nullptr;
    };
    if (const NearTriangles *later = near(2)) {
        prefetch(later);
    }
    if (const NearTriangles *next = near(1)) {
        next->fetch();
    }
}

bool reaches_sleeper(const ActivePair &entry) {
    return entry.manifold_count > 0 && (entry.ends[0]->is_sleeping() || entry.ends[1]->is_sleeping());
}

// `begin` and `end` are places in the followed pairs. Returns whether any of them reaches a sleeper.
bool look_at_some(World &world, size_t begin, size_t end, Look look) {
    ASSERT(end - begin <= PAIRS_PER_BATCH);
    ActivePair *busy[PAIRS_PER_BATCH];
    size_t count = 0;
    for (size_t i = begin; i < end; i++) {
        ActivePair &entry = world.followed_pair(i);
        busy[count] = &entry;
        count += size_t(has_turn(entry, look) && needs_look(entry));
    }
    bool wakes = false;
    for (size_t i = 0; i < count; i++) {
        if (i + PAIRS_AHEAD < count) {
            busy[i + PAIRS_AHEAD]->fetch();
            busy[i + PAIRS_AHEAD]->ends[0]->fetch_placement();
            busy[i + PAIRS_AHEAD]->ends[1]->fetch_placement();
        }
        fetch_triangles_ahead({busy + i, busy + count});
        look_at(world, *busy[i], look);
        wakes = wakes || (world.settings.sleep && reaches_sleeper(*busy[i]));
    }
    return wakes;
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
    if (world.follows_all_pairs) {
        return;
    }
    ASSERT(world.followed.items.size() <= world.considered_pairs &&
           world.considered_pairs <= world.active.items.size());
    for (; world.considered_pairs < world.active.items.size(); world.considered_pairs++) {
        world.followed.items.push_back(uint32_t(world.considered_pairs));
    }
}

void look_at_all(World &world, size_t first, size_t count, Look look) {
    SharedFlag wakes;
    world.team->balance(count, PAIRS_PER_RUN, [&](const Run &run) {
        size_t end = first + run.end(count);
        for (size_t i = first + run.begin(count); i < end; i += PAIRS_PER_BATCH) {
            wakes.raise_if(look_at_some(world, i, std::min(i + PAIRS_PER_BATCH, end), look));
        }
    });
    for (size_t i = first; wakes && i < first + count; i++) {
        wake_sleepers(world, world.followed_pair(i));
    }
}

void order_followed(World &world) {
    if (world.follows_all_pairs) {
        world.order_pairs();
        return;
    }
    const std::vector<ActivePair> &entries = world.active.items;
    world.followed.order([&](uint32_t a, uint32_t b) { return is_listed_before(entries[a], entries[b]); });
}

} // namespace

void World::follow_all_pairs() {
    order_pairs();
    follows_all_pairs = true;
}

void World::follow_fine_pairs() {
    order_pairs();
    auto select = [&](const Run &run, std::vector<uint32_t> &places) {
        run.visit(active.items, [&](const ActivePair &entry, size_t place) {
            if (has_pace(entry, Pace::FINE) || has_pace(entry, Pace::LATE)) {
                places.push_back(place);
            }
        });
    };
    place_collector.collect(*team, active.items.size(), GLANCES_PER_RUN, followed.items, select);
    followed.ordered = followed.items.size();
    considered_pairs = active.items.size();
    follows_all_pairs = false;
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
        has_sensed = {};
    }
    // A sleeper that is reached wakes its island, whose pairs then need their turn.
    follow_new_pairs(*this);
    for (size_t begin = 0, end = count_followed(); begin < end; begin = end, end = count_followed()) {
        look_at_all(*this, begin, end - begin, look);
        follow_new_pairs(*this);
        look = look == Look::LATE_PAIRS ? Look::FINE_PAIRS : look;
    }
    if (!is_for_all && awake.items.size() > awake_count) {
        follow_fine_pairs(); // what wakes is fine
    }
    order_followed(*this);
}

void World::sense_coarse_paths(int substeps) {
    if (!has_sensed) {
        return;
    }
    team->share(active.items.size(), GLANCES_PER_RUN, [&](const Run &run) {
        for (const ActivePair &entry : run.of(active.items)) {
            if (entry.is_sensing && !has_pace(entry, Pace::FINE)) {
                sense_along_path(*entry.pair, substeps);
            }
        }
    });
}

} // namespace physics
