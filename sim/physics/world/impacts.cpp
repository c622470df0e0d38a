// What a touch reports of its impact.
//
// Contacts are speculative, so the substep that closes a gap takes only part of a blow, and the rest may fall
// in the next tick. The speed is therefore read before any of it, and the impulse includes what is still to
// come. Semi-implicit Euler, with a kick k in each substep of h, keeps v (v + k) + 2 (k/h) gap constant in
// free flight, and that is the square of the true speed where the gap is zero.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

double closing_speed(const Pair &pair, const Vector &arm, const Vector &normal) {
    const Body &first = *pair.first;
    const Body &second = *pair.second;
    return -along(normal, arm, arm + (first.center - second.center)).rate(first, second);
}

bool has_pushed(const PairState &state) {
    return state.past_impulse > 0 ||
           std::any_of(state.manifolds.begin(), state.manifolds.end(),
                       [](const Manifold &manifold) { return load_of(manifold.tick_impulses) > 0; });
}

// Where the tick's impulses acted, on average.
struct Load {
    Vector point{}, normal{};
    double weight = 0, impulse = 0;

    void add(const Vector &at, const Vector &along, double pushed, double distance) {
        // With no impulse at all, the nearest points count.
        double share = pushed + 1e-20 / square(std::max(distance, 0.0) + SLOP);
        point += at * share;
        normal += along * share;
        weight += share;
        impulse += pushed;
    }
};

Load load_on(const Pair &pair) {
    const PairState &state = pair.state;
    Load load;
    if (state.past_impulse > 0) {
        load.add(widen(state.past_point), widen(state.past_normal), state.past_impulse, 0);
    }
    for (const Manifold &manifold : state.manifolds) {
        Vector normal = widen(manifold.normal);
        for (int i = 0; i < manifold.count; i++) {
            const ContactPoint &point = manifold.points[i];
            load.add(pair.first->center + widen(point.arm) + normal * point.distance, normal,
                     manifold.tick_impulses[i], point.distance);
        }
    }
    load.point = load.weight > 0 ? load.point / load.weight : pair.first->center;
    load.normal = normalize(load.normal);
    return load;
}

double inverse_mass_at(const Body &body, const Load &load) {
    if (!body.pushable) {
        return 0;
    }
    Vector moment =
        transpose_times(body.pose.basis * body.inertia_axes, cross(load.point - body.center, load.normal));
    return square(body.move_scale) + length_squared(multiply(moment, body.principal_turn_scale));
}

// The most that a blow can move, unless joints bring in more.
double most_mass_in(const Pair &pair) {
    double most = 0;
    for (const Body *body : {pair.first, pair.second}) {
        if (body->pushable) {
            most =
                std::max(most, body->robot || !body->joints.empty() ? UNLIMITED : body->definition.mass.mass);
        }
    }
    return most;
}

// The impulse that is still needed to end the approach, which would by now have reached `unchecked_speed`.
double rest_of_blow(const Pair &pair, const Load &load, double unchecked_speed) {
    const Body &first = *pair.first;
    const Body &second = *pair.second;
    double closing = closing_speed(pair, load.point - first.center, load.normal);
    double inverse_mass = inverse_mass_at(first, load) + inverse_mass_at(second, load);
    if (closing <= 0 || inverse_mass <= 0) {
        return 0;
    }
    // What a body leans on or is joined to weighs in too, as the blow so far shows.
    double most = most_mass_in(pair);
    bool shows_mass = closing < (most < UNLIMITED ? 0.99 : 0.9) * unchecked_speed;
    double shown = shows_mass ? std::min(load.impulse / (unchecked_speed - closing), most) : 0;
    double mass = std::max(1 / inverse_mass, shown);
    return mass * closing * (1 + std::max(first.definition.restitution, second.definition.restitution));
}

} // namespace

void note_approach(Pair &pair, double seconds) {
    if (has_pushed(pair.state)) {
        return;
    }
    double least = UNLIMITED;
    for (const Manifold &manifold : pair.state.manifolds) {
        for (int i = 0; i < manifold.count; i++) {
            const ContactPoint &point = manifold.points[i];
            double closing = closing_speed(pair, widen(point.arm), widen(manifold.normal));
            if (point.distance - closing * seconds < least) {
                least = point.distance - closing * seconds;
                pair.approach_speed = saturate(closing);
                pair.approach_gap = std::max(point.distance, 0.0F);
            }
        }
    }
}

TouchImpact measure_impact(const Pair &pair, double substep) {
    auto kick_of = [](const Body &body) {
        return body.pushable && body.state.awake ? body.kick : Vector{};
    };
    Load load = load_on(pair);
    double kick = dot(kick_of(*pair.first) - kick_of(*pair.second), load.normal);
    double squared =
        pair.approach_speed * (pair.approach_speed + kick) + 2 * kick / substep * pair.approach_gap;
    double speed = pair.approach_speed >= 0 || pair.approach_gap > 0 ? std::sqrt(std::max(squared, 0.0)) : 0;
    return {saturate(load.point), saturate(pair.first->id < pair.second->id ? load.normal : -load.normal),
            saturate(speed), saturate(load.impulse + rest_of_blow(pair, load, speed + std::max(kick, 0.0)))};
}

} // namespace physics
