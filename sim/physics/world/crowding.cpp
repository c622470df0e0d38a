// Makes pairs of new neighbours, up to the limit. Bodies that all overlap have pairs by the square of their
// number, so a world halts rather than exhaust the memory.
//
// Which pairs exist depends on history, so the limit is on those that are close, which follows from the
// state. Every close pair exists, so they need counting only when there are more pairs than the limit.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

constexpr size_t BASE_PAIRS = 250'000, PAIRS_PER_BODY = 16;

bool may_meet(const Body &a, const Body &b) {
    return (goes_first(a, b) ? relation_of(a, b) : relation_of(b, a)) != Relation::NONE;
}

// Each stage finds the addresses for the next.
void fetch_pair_lists_ahead(const BroadPhase::Neighbours &found, size_t place) {
    constexpr size_t AHEAD = 3;
    if (place + 2 * AHEAD >= found.size()) {
        return;
    }
    for (const Body *body : {found[place + 2 * AHEAD].first, found[place + 2 * AHEAD].second}) {
        prefetch_between(body, &body->state.force, Access::READ);
        prefetch(&body->definition, offsetof(PhysicsBody, geoms));
        prefetch_between(&body->pairs, &body->leaf, Access::WRITE);
    }
    for (const Body *body : {found[place + AHEAD].first, found[place + AHEAD].second}) {
        prefetch_for_writing(body->pairs.data() + body->pairs.size());
        prefetch_for_writing(body->partners.data() + body->partners.size());
    }
}

// The body, in id order, whose close pairs take their count past the limit; or 0. A plane is counted by the
// others.
uint32_t find_crowded_body(World &world, size_t limit) {
    size_t count = 0;
    for (const Body *body : world.bodies_in_order()) {
        if (!body->definition.collider || body->has_plane) {
            continue;
        }
        world.broad_phase.search({body->bounds}, [&](const Body &other) {
            count += (other.id < body->id || other.has_plane) && BroadPhase::are_close(*body, other) &&
                     may_meet(*body, other);
        });
        if (count > limit) {
            return body->id;
        }
    }
    return 0;
}

} // namespace

void World::find_new_pairs() {
    size_t limit = physics_pair_limit(bodies.size());
    bool is_counted = false;
    auto stays_within_limit = [&] {
        if (pair_count > limit && !std::exchange(is_counted, true)) {
            halted_body = find_crowded_body(*this, limit);
            is_overcrowded = halted_body != 0;
        }
        return !is_overcrowded;
    };
    auto is_new = [&](const Body &a, const Body &b) {
        return !find_pair(a, b) && may_meet(a, b);
    };
    while (stays_within_limit() && broad_phase.has_unpaired()) {
        const BroadPhase::Neighbours &found = broad_phase.take_new_neighbours(*team, is_new);
        for (size_t i = 0; i < found.size() && stays_within_limit(); i++) {
            fetch_pair_lists_ahead(found, i);
            make_pair(*found[i].first, *found[i].second);
        }
    }
}

} // namespace physics

size_t physics_pair_limit(size_t body_count) {
    return physics::BASE_PAIRS + physics::PAIRS_PER_BODY * body_count;
}

bool physics_is_overcrowded(const PhysicsWorld *world) {
    return world->is_overcrowded;
}
