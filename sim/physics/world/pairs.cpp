// The life of pairs: which bodies make one, and the events that it gives.
#include "sim/physics/dynamics/archive.hpp"
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

constexpr size_t FINISHED_PER_RUN = 256, FINISHED_AHEAD = 8;
constexpr size_t FEW_PAIRS = 64, MOST_SPARE_PAIRS = 4096;

// Then only geoms that are listed as a pair meet.
bool are_estranged(const Body &a, const Body &b) {
    return (a.robot && a.robot == b.robot && a.robot->keeps_apart(a, b)) || excludes(a, b) || excludes(b, a);
}

bool has_geoms_that_meet(const Body &a, const Body &b) {
    bool only_listed = are_estranged(a, b);
    if (!a.geoms && !b.geoms) {
        return !only_listed;
    }
    for (size_t i = 0; i < count_geoms(a); i++) {
        for (size_t j = 0; j < count_geoms(b); j++) {
            if (geoms_meet(a, i, b, j, only_listed)) {
                return true;
            }
        }
    }
    return false;
}

bool are_kept_apart(const Body &a, const Body &b) {
    if (!has_geoms_that_meet(a, b)) {
        return true;
    }
    const Body &fewer = a.joints.size() < b.joints.size() ? a : b;
    const Body &more = &fewer == &a ? b : a;
    return std::any_of(fewer.joints.begin(), fewer.joints.end(), [&](const Joint *joint) {
        return &joint->other(fewer) == &more && !joint->definition.collide_connected && !joint->state.broken;
    });
}

// A large sensor would have terrain generate all that it covers, in every substep.
bool may_sense(const Body &first, const Body &second) {
    constexpr double LARGEST_ON_TERRAIN = 10;
    const PhysicsBody &a = first.definition;
    const PhysicsBody &b = second.definition;
    return (a.motion != MOTION_STATIC || b.motion != MOTION_STATIC) &&
           !(first.robot && first.robot == second.robot) &&
           !(b.collider->is_generated && a.collider->radius > LARGEST_ON_TERRAIN);
}

PhysicsEvent event_of(const Pair &pair, bool begins) {
    uint32_t first = pair.first->id;
    uint32_t second = pair.second->id;
    if (pair.relation == Relation::CONTACT) {
        return {begins ? PHYSICS_TOUCH : PHYSICS_PART, std::min(first, second), std::max(first, second)};
    }
    if (pair.relation == Relation::SECOND_SENSES) {
        std::swap(first, second);
    }
    return {begins ? PHYSICS_ENTER : PHYSICS_EXIT, first, second};
}

// A new pair, with the room that an old one had for manifolds.
Pair *take_spare(std::vector<std::unique_ptr<Pair>> &spares) {
    if (spares.empty()) {
        return new Pair{};
    }
    Pair *pair = spares.back().release();
    spares.pop_back();
    prefetch(spares.empty() ? nullptr : spares.back().get());
    ManifoldList room = std::move(pair->state.manifolds);
    room.clear();
    *pair = {};
    pair->state.manifolds = std::move(room);
    return pair;
}

void unlink(Body &body, uint32_t place) {
    Pair *last = body.pairs.back();
    body.pairs[place] = last;
    last->places[last->second == &body] = place;
    body.pairs.pop_back();
    body.partners[place] = body.partners.back();
    body.partners.pop_back();
}

// Returns how much it adds to the world's sum.
Hash rehash(Pair &pair, uint64_t key) {
    Hash before = std::exchange(pair.hash, 0);
    if (!pair.state.is_empty()) {
        Hasher hasher;
        hasher(key);
        transfer_pair(hasher, pair.state);
        pair.hash = hasher.finish();
    }
    return pair.hash - before;
}

// Adds its events, and returns how much it adds to the world's hash.
Hash finish_tick(const ActivePair &entry, uint64_t tick, const Span &span,
                 std::vector<PhysicsEvent> &events) {
    Pair &pair = *entry.pair;
    if (pair.tick != tick) {
        begin_tick(pair, tick);
    }
    if (pair.relation == Relation::CONTACT) {
        update_touching(pair);
    } else {
        update_pair(pair, span, 1);
    }
    bool touching = pair.state.touching;
    if (!pair.was_touching && (touching || pair.has_touched)) {
        PhysicsEvent &event = events.emplace_back(event_of(pair, true));
        event.impact = event.type == PHYSICS_TOUCH ? measure_impact(pair, span.substep) : TouchImpact{};
    }
    if (!touching && (pair.was_touching || pair.has_touched)) {
        events.push_back(event_of(pair, false));
    }
    return rehash(pair, entry.key);
}

} // namespace

void begin_tick(Pair &pair, uint64_t tick) {
    pair.tick = tick;
    pair.was_touching = pair.state.touching;
    pair.has_touched = false;
    pair.approach_speed = pair.approach_gap = 0;
    pair.state.past_impulse = 0;
    pair.state.past_friction = {};
    for (Manifold &manifold : pair.state.manifolds) {
        std::fill_n(manifold.tick_impulses, MANIFOLD_POINTS, 0.0F);
        manifold.tick_friction = {};
    }
}

bool goes_first(const Body &body, const Body &other) {
    auto rank = [](const Body &ranked) {
        const Collider &collider = *ranked.definition.collider;
        return std::make_tuple(!collider.is_solid, !collider.has_solid, collider.radius, ranked.id);
    };
    return rank(body) < rank(other);
}

Relation relation_of(const Body &first, const Body &second) {
    const PhysicsBody &a = first.definition;
    const PhysicsBody &b = second.definition;
    if (!(a.group & b.mask) || !(b.group & a.mask) || !a.collider->has_solid || (a.sensor && b.sensor)) {
        return Relation::NONE;
    }
    if (a.sensor || b.sensor) {
        if (!may_sense(first, second)) {
            return Relation::NONE;
        }
        return a.sensor ? Relation::FIRST_SENSES : Relation::SECOND_SENSES;
    }
    return (first.pushable || second.pushable) && !are_kept_apart(first, second) ? Relation::CONTACT
                                                                                 : Relation::NONE;
}

Pair *World::find_pair(const Body &a, const Body &b) const {
    // The first is mostly at hand, and the second is not.
    const Body &fewer = a.pairs.size() <= FEW_PAIRS || a.pairs.size() < b.pairs.size() ? a : b;
    auto found = std::find(fewer.partners.begin(), fewer.partners.end(), (&fewer == &a ? b : a).id);
    return found == fewer.partners.end() ? nullptr : fewer.pairs[found - fewer.partners.begin()];
}

Pair *World::make_pair(Body &a, Body &b) {
    if (!a.definition.collider || !b.definition.collider) {
        return nullptr;
    }
    Body &first = goes_first(a, b) ? a : b;
    Body &second = &first == &a ? b : a;
    Relation relation = relation_of(first, second);
    if (relation == Relation::NONE) {
        return nullptr;
    }
    Pair *pair = take_spare(spare_pairs);
    pair->first = &first;
    pair->second = &second;
    pair->relation = relation;
    pair->only_listed_geoms = are_estranged(first, second);
    pair->places[0] = first.pairs.size();
    pair->places[1] = second.pairs.size();
    first.pairs.push_back(pair);
    second.pairs.push_back(pair);
    first.partners.push_back(second.id);
    second.partners.push_back(first.id);
    pair_count++;
    if (a.state.awake || b.state.awake) {
        list_active(*pair);
    }
    return pair;
}

void World::destroy_pair(Pair &pair) {
    if (pair.state.touching) {
        pending_events.push_back(event_of(pair, false));
    }
    unlink(*pair.first, pair.places[0]);
    unlink(*pair.second, pair.places[1]);
    pair.first = pair.second = nullptr;
    parts_hash -= pair.hash;
    pair_count--;
    some_pairs_changed = true;
    if (!pair.listed) {
        free_pair(pair);
    }
}

void World::free_pair(Pair &pair) {
    std::unique_ptr<Pair> freed(&pair);
    if (spare_pairs.size() < MOST_SPARE_PAIRS) {
        pair.cache = {};
        spare_pairs.push_back(std::move(freed));
    }
}

void World::review_pairs(Body &body) {
    for (size_t i = body.pairs.size(); i-- > 0;) {
        Pair &pair = *body.pairs[i];
        PhysicsEvent before = event_of(pair, false);
        if (!body.definition.collider) {
            destroy_pair(pair);
            continue;
        }
        if (!goes_first(*pair.first, *pair.second)) {
            std::swap(pair.first, pair.second);
            std::swap(pair.places[0], pair.places[1]);
        }
        pair.relation = relation_of(*pair.first, *pair.second);
        pair.only_listed_geoms = are_estranged(*pair.first, *pair.second);
        PhysicsEvent after = event_of(pair, false);
        if (pair.relation != Relation::NONE && after.type == before.type && after.a == before.a) {
            note(pair);
            continue;
        }
        if (pair.state.touching) {
            pending_events.push_back(before);
            pair.state.touching = false;
        }
        destroy_pair(pair);
    }
    broad_phase.reset(body);
}

void World::note(Pair &pair) {
    parts_hash += rehash(pair, pair.key());
}

void World::note_passage(Body &body, Body &sensor) {
    Pair *pair = find_pair(body, sensor);
    pair = pair ? pair : make_pair(body, sensor);
    if (pair->tick != tick) {
        begin_tick(*pair, tick);
    }
    pair->has_touched = true;
}

void World::finish_pairs() {
    const std::vector<ActivePair> &entries = active.items;
    team->share(entries.size(), FINISHED_PER_RUN, [&](const Run &run) {
        std::vector<PhysicsEvent> found;
        Hash change = 0;
        size_t end = run.end(entries.size());
        run.visit(entries, [&](const ActivePair &entry, size_t i) {
            if (i + FINISHED_AHEAD < end && !entries[i + FINISHED_AHEAD].is_idle) {
                entries[i + FINISHED_AHEAD].fetch();
            }
            change += entry.is_idle ? 0 : finish_tick(entry, tick, span, found);
        });
        add_results(events, found);
        __atomic_fetch_add(&parts_hash, change, __ATOMIC_RELAXED);
    });
}

} // namespace physics

void physics_let_pass(PhysicsWorld *world, uint32_t a, uint32_t b) {
    physics::Body &first = world->body(a);
    physics::Body &second = world->body(b);
    physics::Pair *pair = world->find_pair(first, second);
    pair = pair ? pair : world->make_pair(first, second);
    if (pair && pair->relation == physics::Relation::CONTACT) {
        world->wake(first);
        world->wake(second);
        pair->state.passing = true;
        world->some_pairs_changed = true;
        world->note(*pair);
    }
}

bool physics_is_passing(const PhysicsWorld *world, uint32_t a, uint32_t b) {
    const physics::Pair *pair = world->find_pair(world->body(a), world->body(b));
    return pair && pair->state.passing;
}
