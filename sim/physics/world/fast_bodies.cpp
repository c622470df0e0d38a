// Continuous collision: a body with `ccd` stops short of what it would pass through in a substep. It keeps
// its velocity, for the next substep's contact to act on.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

// The share of `travel` that a part may go.
double safe_share(const Solid &solid, const Vector &travel, const Piece &piece) {
    std::optional<Impact> impact = cast_solid(solid, travel, piece);
    if (!impact) {
        return 1;
    }
    double size = solid.shape->inner_radius;
    if (impact->fraction * length(travel) > CONTACT_MARGIN) {
        Solid arrived = solid;
        arrived.pose.origin += travel * impact->fraction;
        Vector rest = travel * (1 - impact->fraction);
        Patch patch;
        find_patch(arrived, piece, {CONTACT_MARGIN, rest, {}, false, false}, patch);
        if (patch.count > 0 && dot(rest, patch.normal) - patch.deepest().distance > size / 4) {
            return impact->fraction;
        }
    }
    // It already touches the piece, or only skims it: at least its middle must stay on this side.
    Convex core = make_ball(size / 2, size / 2);
    impact = cast_solid({&core, solid.pose}, travel, piece);
    return impact ? impact->fraction : 1;
}

// In this substep. A coarse body waits until the fine ones are done.
Vector travel_of(const Body &other, double substep) {
    if (!other.pushable) {
        return other.velocity() * substep;
    }
    return other.state.awake && other.pace == Pace::FINE ? other.travel : Vector{};
}

bool is_passing(const World &world, const Body &body, const Body &other) {
    const Pair *pair = world.find_pair(body, other);
    return pair && pair->state.passing;
}

// Visits each part of the body with each piece in its way, of sensors or else of what it collides with.
void visit_path(const World &world, const Body &body, bool sensors,
                Callback<Body &, const Solid &, const Vector &, const Piece &> visitor) {
    const Collider &collider = *body.definition.collider;
    Region path{collider.bounds_at(body.pose), body.travel};
    world.broad_phase.search(path, [&](Body &other) {
        Relation wanted = sensors ? Relation::SECOND_SENSES : Relation::CONTACT;
        if (&other == &body || !path.meets(other.bounds) || relation_of(body, other) != wanted ||
            is_passing(world, body, other)) {
            return;
        }
        Vector travel = body.travel - travel_of(other, world.substep);
        collider.visit_solids(body.pose, {path.start}, [&](const Solid &solid) {
            other.definition.collider->visit_pieces(
                other.pose, {solid.bounds(), travel},
                [&](const Piece &piece) { visitor(other, solid, travel, piece); });
        });
    });
}

bool is_fast(const Body &body) {
    const PhysicsBody &definition = body.definition;
    return definition.ccd && body.pushable && !body.robot && definition.collider &&
           is_in_range(body.travel) && length(body.travel) > definition.collider->inner_radius / 2;
}

} // namespace

void World::stop_at_impacts() {
    // All are judged by where the others would go unchecked, so the order does not matter.
    std::vector<Body *> fast;
    select_bodies(cohort.bodies, fast, is_fast);
    std::vector<std::pair<Body *, double>> stops;
    for (Body *body : fast) {
        double share = 1;
        visit_path(*this, *body, false,
                   [&](Body &, const Solid &solid, const Vector &travel, const Piece &piece) {
                       share = std::min(share, safe_share(solid, travel, piece));
                   });
        stops.emplace_back(body, share);
    }
    for (auto [body, share] : stops) {
        body->travel = body->travel * share;
    }
    for (const auto &stop : stops) {
        visit_path(*this, *stop.first, true,
                   [&](Body &sensor, const Solid &solid, const Vector &travel, const Piece &piece) {
                       std::optional<Impact> impact = cast_solid(solid, travel, piece);
                       if (impact && dot(travel, impact->normal) * (impact->fraction - 1) > PARTING_GAP) {
                           note_passage(*stop.first, sensor);
                       }
                   });
    }
}

} // namespace physics
