// Finds a pair's contact points, and carries their impulses over as they change.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// Contacts are kept, not found again, until the bodies have turned this far against each other, or drifted.
constexpr double KEPT_ANGLE = 4e-3;

double kept_drift(const Collider &collider) {
    return std::min(CONTACT_MARGIN, 0.02 * collider.inner_radius);
}

bool may_keep(const Pair &pair, double reach) {
    const Collider &first = *pair.first->definition.collider;
    const Collider &second = *pair.second->definition.collider;
    if (pair.state.manifolds.empty() || reach > CONTACT_MARGIN) {
        return false;
    }
    double drift = pair.state.manifolds[0].drift;
    // On a round surface the point of contact moves with the least motion.
    if (first.has_round_part || second.has_round_part) {
        return drift < 1e-5 * first.inner_radius;
    }
    return drift < std::min(CONTACT_MARGIN - reach, kept_drift(first));
}

void fill_manifold(Manifold &manifold, const Patch &patch, const Vector &center) {
    manifold.normal = narrow(patch.normal);
    manifold.count = uint8_t(patch.count);
    for (int i = 0; i < patch.count; i++) {
        manifold.points[i] = {narrow(patch.points[i].position - center), float(patch.points[i].distance)};
    }
}

int nearest_point(const Manifold &manifold, const Vec3 &arm, float &least_squared) {
    int nearest = 0;
    least_squared = INFINITY;
    for (int i = 0; i < manifold.count; i++) {
        Vec3 apart = vec3_sub(manifold.points[i].arm, arm);
        float squared = vec3_dot(apart, apart);
        nearest = squared < least_squared ? i : nearest;
        least_squared = std::min(least_squared, squared);
    }
    return nearest;
}

// Each old point hands its impulses to the nearest new one.
void inherit(const Manifold &old, std::vector<Manifold> &manifolds, double radius) {
    if (!is_loaded(old) && load_of(old.tick_impulses) == 0) {
        return;
    }
    auto likeness = [&](const Manifold &manifold) {
        bool has_same_geoms = manifold.geoms[0] == old.geoms[0] && manifold.geoms[1] == old.geoms[1];
        return vec3_dot(manifold.normal, old.normal) - (has_same_geoms ? 0.0F : 2.0F);
    };
    Manifold &heir =
        *std::max_element(manifolds.begin(), manifolds.end(),
                          [&](const Manifold &a, const Manifold &b) { return likeness(a) < likeness(b); });
    bool alike = likeness(heir) > 0.95F;
    heir.tick_friction = vec3_add(heir.tick_friction, old.tick_friction);
    if (alike) {
        heir.friction = vec3_add(heir.friction, old.friction);
        heir.turning = vec3_add(heir.turning, old.turning);
        heir.trusted_load += old.trusted_load;
        heir.creep = old.creep;
        heir.twist_creep = old.twist_creep;
    }
    for (int i = 0; i < old.count; i++) {
        if (old.impulses[i] == 0 && old.tick_impulses[i] == 0) {
            continue;
        }
        float apart_squared = 0;
        int nearest = nearest_point(heir, old.points[i].arm, apart_squared);
        heir.tick_impulses[nearest] += old.tick_impulses[i];
        if (alike && apart_squared < square(radius / 2)) {
            heir.impulses[nearest] += old.impulses[i];
        }
    }
}

// What is left of them is one point, at the middle of the tick's load.
void retire_manifolds(Pair &pair) {
    PairState &state = pair.state;
    if (state.manifolds.empty()) {
        return;
    }
    double load = state.past_impulse;
    Vector moment = widen(state.past_point) * load;
    Vector pushed = widen(state.past_normal) * load;
    for (const Manifold &manifold : state.manifolds) {
        Vector normal = widen(manifold.normal);
        for (int i = 0; i < manifold.count; i++) {
            const ContactPoint &point = manifold.points[i];
            double impulse = manifold.tick_impulses[i];
            load += impulse;
            moment += (pair.first->center + widen(point.arm) + normal * point.distance) * impulse;
            pushed += normal * impulse;
        }
        state.past_friction = vec3_add(state.past_friction, manifold.tick_friction);
    }
    if (load > 0) {
        state.past_impulse = saturate(load);
        state.past_point = saturate(moment / load);
        state.past_normal = saturate(normalize(pushed));
    }
    state.manifolds.clear();
}

float least_distance(const Manifold &manifold) {
    float least = INFINITY;
    for (int i = 0; i < manifold.count; i++) {
        least = std::min(least, manifold.points[i].distance);
    }
    return least;
}

void add_manifolds(Pair &pair, size_t first_geom, size_t second_geom, const Encounter &encounter,
                   std::vector<Manifold> &found) {
    thread_local std::vector<Patch> scratch;
    std::vector<Patch> &patches = scratch;
    find_patches(collider_of_geom(*pair.first, first_geom), pair.first->pose,
                 collider_of_geom(*pair.second, second_geom), pair.second->pose, encounter, pair.cache,
                 patches);
    for (const Patch &patch : patches) {
        Manifold &manifold = found.emplace_back();
        fill_manifold(manifold, patch, pair.first->center);
        manifold.geoms[0] = uint8_t(first_geom);
        manifold.geoms[1] = uint8_t(second_geom);
    }
}

void add_geom_manifolds(Pair &pair, const Encounter &encounter, std::vector<Manifold> &found) {
    for (size_t i = 0; i < count_geoms(*pair.first); i++) {
        for (size_t j = 0; j < count_geoms(*pair.second); j++) {
            if (geoms_meet(*pair.first, i, *pair.second, j, pair.only_listed_geoms)) {
                add_manifolds(pair, i, j, encounter, found);
            }
        }
    }
    while (found.size() > MAX_PATCHES) {
        found.erase(std::max_element(found.begin(), found.end(), [](const Manifold &a, const Manifold &b) {
            return least_distance(a) < least_distance(b);
        }));
    }
}

void find_manifolds(Pair &pair, const Encounter &encounter) {
    thread_local std::vector<Manifold> scratch;
    std::vector<Manifold> &found = scratch;
    found.clear();
    if (pair.first->geoms || pair.second->geoms) {
        add_geom_manifolds(pair, encounter, found);
    } else {
        add_manifolds(pair, 0, 0, encounter, found);
    }
    if (found.empty()) {
        retire_manifolds(pair);
        return;
    }
    for (const Manifold &old : pair.state.manifolds) {
        inherit(old, found, pair.first->definition.collider->radius);
    }
    pair.state.manifolds.assign(found.begin(), found.end());
}

// See Geoms::is_responsive.
bool is_responsive(const Pair &pair) {
    const Body &a = *pair.first;
    const Body &b = *pair.second;
    return (a.is_responsive() && (b.is_responsive() || !b.geoms)) || (b.is_responsive() && !a.geoms);
}

// Bodies that are not seen again for some substeps may each come their own longest way.
double farthest_look(const Pair &pair, int substeps) {
    double reach = longest_reach(*pair.first->definition.collider);
    if (substeps > 1 && pair.second->is_moving()) {
        reach += longest_reach(*pair.second->definition.collider);
    }
    return reach * substeps;
}

// `share` is how much of the longest span it has to look ahead.
void update_contact(Pair &pair, const Span &ahead, double share) {
    const Body &first = *pair.first;
    const Body &second = *pair.second;
    Vector travel = (first.velocity() - second.velocity()) * ahead.seconds();
    double spin_reach = (first.spin_reach + second.spin_reach) * share;
    double reach = std::min(length(travel) + spin_reach, farthest_look(pair, ahead.substeps));
    double margin = first.margin() + second.margin();
    if (ahead.substeps == 1 && is_responsive(pair)) {
        margin += pair.state.touching ? PARTING_GAP : SLOP;
        travel = {};
        reach = spin_reach = 0;
    } else if (may_keep(pair, reach)) {
        return;
    } else {
        margin += CONTACT_MARGIN;
    }
    Encounter encounter{margin + reach, travel, {}, false, !second.pushable};
    encounter.leeway = margin + spin_reach;
    if (!pair.state.manifolds.empty()) {
        const Manifold &last = pair.state.manifolds[0];
        encounter.hint = normalize(widen(last.normal));
        encounter.is_pressed = is_loaded(last);
    }
    find_manifolds(pair, encounter);
}

// A body that is inside has to be clear by a little before it is out, so that resting on the edge is quiet.
bool senses(const Pair &pair, const Transform &first_pose, const Transform &second_pose) {
    double limit = pair.state.touching || pair.state.passing ? PARTING_GAP : -2 * SLOP;
    bool inside = false;
    visit_near_pieces(*pair.first->definition.collider, first_pose, *pair.second->definition.collider,
                      second_pose, PARTING_GAP, [&](const Solid &solid, const Piece &piece) {
                          inside = inside || find_separation(solid, piece).distance < limit;
                      });
    return inside;
}

bool has_moved(const Body &body) {
    return body.state.awake && (body.pushable || body.is_moving());
}

// Where it was, that share of its last move ago.
Transform earlier_pose(const Body &body, double share) {
    if (!has_moved(body)) {
        return body.pose;
    }
    Matrix back = to_matrix(rotation_by(turn_of(body.turn) * -share));
    return {back * body.pose.basis,
            body.center - body.travel * share + back * (body.pose.origin - body.center)};
}

} // namespace

double drift_lever(const Collider &collider) {
    return std::max(collider.radius, kept_drift(collider) / KEPT_ANGLE);
}

void update_touching(Pair &pair) {
    PairState &state = pair.state;
    state.passing = state.passing && senses(pair, pair.first->pose, pair.second->pose);
    if (std::any_of(state.manifolds.begin(), state.manifolds.end(), is_loaded)) {
        state.touching = true;
        return;
    }
    float nearest = INFINITY;
    pair.has_touched = state.past_impulse > 0;
    for (const Manifold &manifold : state.manifolds) {
        nearest = std::min(nearest, least_distance(manifold));
        pair.has_touched |= load_of(manifold.tick_impulses) > 0;
    }
    state.touching = nearest < (pair.was_touching || pair.has_touched ? PARTING_GAP : SLOP / 10);
}

bool update_pair(Pair &pair, const Span &span, int substeps) {
    bool close = BroadPhase::are_close(*pair.first, *pair.second);
    if (!close || pair.state.passing) {
        retire_manifolds(pair);
        pair.state.touching = false;
    } else if (pair.relation == Relation::CONTACT) {
        update_contact(pair, {span.substep, substeps}, double(substeps) / span.substeps);
        if (!pair.was_touching && !pair.state.manifolds.empty()) {
            note_approach(pair, span.substep * substeps);
        }
    } else {
        pair.state.touching = senses(pair, pair.first->pose, pair.second->pose);
        pair.has_touched |= pair.state.touching;
    }
    return close;
}

void sense_along_path(Pair &pair, int substeps) {
    const Body &first = *pair.first;
    const Body &second = *pair.second;
    Vector travel =
        (has_moved(first) ? first.travel : Vector{}) - (has_moved(second) ? second.travel : Vector{});
    if (length(travel) + first.spin_reach + second.spin_reach <= PARTING_GAP) {
        return;
    }
    for (int i = 1; i < substeps && !pair.has_touched; i++) {
        double share = double(i) / substeps;
        pair.has_touched = senses(pair, earlier_pose(first, share), earlier_pose(second, share));
    }
}

} // namespace physics
