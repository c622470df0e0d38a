// Keeps a pair's contact points up to date, and carries their impulses over as they change.
#include <functional>

#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// Contacts are kept, not found again, until the bodies have moved this far against each other.
constexpr double KEPT_TRAVEL = CONTACT_MARGIN;
constexpr double KEPT_ANGLE = 4e-3;

Vector relative_offset(const Pair &pair) {
    return to_local(pair.second->pose, pair.first->pose.origin);
}

Rotation relative_rotation(const Pair &pair) {
    return inverse(pair.second->rotation) * pair.first->rotation;
}

bool may_keep(const Pair &pair, double reach) {
    const Collider &first = *pair.first->definition.collider;
    const Collider &second = *pair.second->definition.collider;
    if (pair.state.manifolds.empty() || reach > KEPT_TRAVEL) {
        return false;
    }
    const Quat &found = pair.state.found_rotation;
    double angle =
        2 * length((inverse(Rotation{{found.x, found.y, found.z}, found.w}) * relative_rotation(pair)).v);
    double moved = length(relative_offset(pair) - pair.state.found_offset) + angle * first.radius;
    // On a round surface the point of contact moves with the least motion.
    if (first.has_round_part || second.has_round_part) {
        return moved < 1e-5 * first.inner_radius;
    }
    return angle < KEPT_ANGLE && moved < std::min(KEPT_TRAVEL - reach, 0.02 * first.inner_radius);
}

Manifold to_manifold(const Pair &pair, const Patch &patch) {
    Manifold manifold{};
    manifold.normal = narrow(transpose_times(pair.second->pose.basis, patch.normal));
    manifold.count = uint8_t(patch.count);
    Vector normal = pair.normal(manifold);
    for (int i = 0; i < patch.count; i++) {
        ContactPoint &point = manifold.points[i];
        point.anchor = narrow(to_local(pair.first->pose, patch.points[i].position));
        point.level =
            patch.points[i].distance + dot(patch.points[i].position - pair.second->pose.origin, normal);
    }
    return manifold;
}

// Each old point hands its impulses to the nearest new one.
void inherit(const Manifold &old, std::vector<Manifold> &manifolds, double radius) {
    auto likeness = [&](const Manifold &manifold) {
        return vec3_dot(manifold.normal, old.normal);
    };
    Manifold &heir =
        *std::max_element(manifolds.begin(), manifolds.end(),
                          [&](const Manifold &a, const Manifold &b) { return likeness(a) < likeness(b); });
    bool alike = likeness(heir) > 0.95F;
    if (alike) {
        heir.friction = vec3_add(heir.friction, old.friction);
        heir.turning = vec3_add(heir.turning, old.turning);
    }
    for (const ContactPoint *point = old.points; point < old.points + old.count; point++) {
        if (point->impulse == 0 && point->tick_impulse == 0) {
            continue;
        }
        auto apart = [&](const ContactPoint &other) {
            return length_squared(widen(other.anchor) - widen(point->anchor));
        };
        ContactPoint &nearest = *std::min_element(
            heir.points, heir.points + heir.count,
            [&](const ContactPoint &a, const ContactPoint &b) { return apart(a) < apart(b); });
        nearest.tick_impulse += point->tick_impulse;
        if (alike && apart(nearest) < square(radius / 2)) {
            nearest.impulse += point->impulse;
        }
    }
}

void retire_manifolds(Pair &pair) {
    PairState &state = pair.state;
    float strongest = 0;
    for (const Manifold &manifold : state.manifolds) {
        Vector normal = pair.normal(manifold);
        for (const ContactPoint *point = manifold.points; point < manifold.points + manifold.count; point++) {
            state.past_impulse += point->tick_impulse;
            if (point->tick_impulse > strongest) {
                strongest = point->tick_impulse;
                PatchPoint now = locate(*pair.first, *pair.second, *point, normal);
                state.past_point = narrow(now.position + normal * now.distance);
                state.past_normal = narrow(normal);
            }
        }
    }
    state.manifolds.clear();
}

void find_manifolds(Pair &pair, const Encounter &encounter) {
    thread_local std::vector<Patch> patches;
    thread_local std::vector<Manifold> found;
    const Collider &first = *pair.first->definition.collider;
    find_patches(first, pair.first->pose, *pair.second->definition.collider, pair.second->pose, encounter,
                 pair.cache, patches);
    if (patches.empty()) {
        retire_manifolds(pair);
        return;
    }
    found.clear();
    for (const Patch &patch : patches) {
        found.push_back(to_manifold(pair, patch));
    }
    for (const Manifold &old : pair.state.manifolds) {
        inherit(old, found, first.radius);
    }
    pair.state.manifolds = found;
    pair.state.found_offset = relative_offset(pair);
    pair.state.found_rotation = narrow(relative_rotation(pair));
}

void update_contact(Pair &pair, double substep) {
    const Body &first = *pair.first;
    const Body &second = *pair.second;
    Vector travel = (first.velocity() - second.velocity()) * substep;
    double reach = std::min(length(travel) + first.spin_reach + second.spin_reach,
                            longest_reach(*first.definition.collider));
    if (may_keep(pair, reach)) {
        return;
    }
    Encounter encounter{CONTACT_MARGIN + reach, travel, {}, false, !second.pushable};
    encounter.leeway = CONTACT_MARGIN + first.spin_reach + second.spin_reach;
    if (!pair.state.manifolds.empty()) {
        const Manifold &last = pair.state.manifolds[0];
        encounter.hint = normalize(pair.normal(last));
        encounter.is_pressed = last.is_loaded();
    }
    find_manifolds(pair, encounter);
}

// A body that is inside has to be clear by a little before it is out, so that resting on the edge is quiet.
bool senses(const Pair &pair) {
    double limit = pair.state.touching ? PARTING_GAP : -2 * SLOP;
    bool inside = false;
    visit_near_pieces(*pair.first->definition.collider, pair.first->pose, *pair.second->definition.collider,
                      pair.second->pose, PARTING_GAP, [&](const Solid &solid, const Piece &piece) {
                          inside = inside || find_separation(solid, piece).distance < limit;
                      });
    return inside;
}

} // namespace

void update_touching(Pair &pair) {
    PairState &state = pair.state;
    if (std::any_of(state.manifolds.begin(), state.manifolds.end(), std::mem_fn(&Manifold::is_loaded))) {
        state.touching = true;
        return;
    }
    double nearest = UNLIMITED;
    pair.has_touched = state.past_impulse > 0;
    for (const Manifold &manifold : state.manifolds) {
        Vector normal = pair.normal(manifold);
        for (const ContactPoint *point = manifold.points; point < manifold.points + manifold.count; point++) {
            nearest = std::min(nearest, locate(*pair.first, *pair.second, *point, normal).distance);
            pair.has_touched |= point->tick_impulse > 0;
        }
    }
    state.touching = nearest < (pair.was_touching || pair.has_touched ? PARTING_GAP : SLOP / 10);
}

bool update_pair(Pair &pair, double substep) {
    bool close = BroadPhase::are_close(*pair.first, *pair.second);
    if (!close) {
        retire_manifolds(pair);
        pair.state.touching = false;
    } else if (pair.relation == Relation::CONTACT) {
        update_contact(pair, substep);
    } else {
        pair.state.touching = senses(pair);
        pair.has_touched |= pair.state.touching;
    }
    return close;
}

} // namespace physics
