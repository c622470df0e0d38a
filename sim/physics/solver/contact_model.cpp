#include "sim/physics/solver/contact_model.hpp"

namespace physics {
namespace {

// A point that bears a load has a gap only through the solver's own error. Letting it fall through that gap
// would feed the error back as speed, and set a tall stack rocking.
double usable_gap(const Manifold &manifold, int point, double margin) {
    return std::max(manifold.points[point].distance - margin - (manifold.impulses[point] > 0 ? SLOP : 0),
                    0.0);
}

Vector along_tangents(const Vector &normal, const float (&amounts)[2]) {
    Vector tangent = any_perpendicular(normal);
    return tangent * amounts[0] + cross(normal, tangent) * amounts[1];
}

bool holds(double impulse, double limit) {
    return impulse < 0.999 * limit;
}

} // namespace

double ContactUse::closing_speed(int point) const {
    return -direction_at(acting_arm(*manifold, point), normal()).rate(*first, *second);
}

Vector friction_arm(const Manifold &manifold) {
    Vector middle{};
    double total_weight = 0;
    for (int i = 0; i < manifold.count; i++) {
        // Until there is a load, it is expected on the points that are nearest.
        double weight =
            manifold.impulses[i] + 1e-12 / square(std::max(manifold.points[i].distance, 0.0F) + SLOP);
        middle += acting_arm(manifold, i) * weight;
        total_weight += weight;
    }
    return middle / total_weight;
}

ContactModel::ContactModel(const ContactUse &use, double margin, double seconds) : normal(use.normal()) {
    const Manifold &manifold = *use.manifold;
    Vector middle = friction_arm(manifold);
    for (int i = 0; i < manifold.count; i++) {
        Vector arm = acting_arm(manifold, i);
        Direction direction = use.direction_at(arm, normal);
        double opening = direction.rate(*use.first, *use.second);
        points[i] = {direction, -usable_gap(manifold, i, margin) / seconds - opening,
                     std::max(margin - manifold.points[i].distance, 0.0), length(arm - middle)};
        start.points[i] = manifold.impulses[i];
    }
    Vector tangent = any_perpendicular(normal);
    for (int i = 0; i < 2; i++) {
        sliding[i] = use.direction_at(middle, tangent);
        start.sliding[i] = float(dot(widen(manifold.friction), tangent));
        start.rolling[i] = float(dot(widen(manifold.turning), tangent));
        tangent = cross(normal, tangent);
    }
    start.twisting = float(dot(widen(manifold.turning), normal));
    mending_velocity = widen(manifold.creep) * (-CREEP_SHARE / seconds);
    if (use.is_conveyed()) {
        mending_velocity += use.conveying_velocity();
    }
    mending_spin = normal * (manifold.twist_creep * (-CREEP_SHARE / seconds));
}

BounceAim aim_bounce(const ContactUse &use, const Span &span, bool is_struck) {
    const Manifold &manifold = *use.manifold;
    const Body &a = *use.first;
    const Body &b = *use.second;
    double restitution = use.restitution();
    BounceAim aim{restitution > 0, false, {}};
    double *targets = aim.targets;
    if (restitution <= 0 || !is_struck) {
        // What a rebound heads for is left to the next span, where it can bounce in its turn.
        std::fill_n(targets, MAX_POINTS, -PHYSICS_RANGE);
        return aim;
    }
    Vector normal = use.normal();
    double margin = use.material().margin;
    double kick = dot((a.pushable ? a.kick : Vector{}) - (b.pushable ? b.kick : Vector{}), normal);

    for (int i = 0; i < manifold.count; i++) {
        double closing = use.closing_speed(i);
        targets[i] = closing - usable_gap(manifold, i, margin) / span.seconds();
        bool arrives = targets[i] + kick * (span.substeps - 1) / 2 > 0;
        if (a.is_relaying && b.is_relaying) {
            targets[i] = closing + std::max(dot(b.relayed_velocity - a.relayed_velocity, normal), 0.0);
            aim.bounces = true;
        } else if (arrives && closing > LEAST_BOUNCE_SPEED + 2 * std::fabs(kick)) {
            // Velocities are those of the middle of a substep. The speed at the moment of impact is what
            // rebounds, whenever in the span that falls.
            double gained = 2 * kick / span.substep * manifold.points[i].distance;
            double impact = std::sqrt(std::max(square(closing - kick / 2) + gained, 0.0));
            targets[i] = closing + std::max(restitution * impact + kick / 2, 0.0);
            aim.bounces = true;
        }
    }
    return aim;
}

void store_impulses(const ContactUse &use, const ContactMaterial &material, const ContactImpulses &impulses) {
    Manifold &manifold = *use.manifold;
    Vector normal = use.normal();
    Vector middle = friction_arm(manifold);
    double leverage = 0;
    for (int i = 0; i < manifold.count; i++) {
        manifold.impulses[i] = saturate(impulses.points[i]);
        manifold.tick_impulses[i] = saturate(double(manifold.tick_impulses[i]) + manifold.impulses[i]);
        leverage += manifold.impulses[i] * length(acting_arm(manifold, i) - middle);
    }
    Vector friction = along_tangents(normal, impulses.sliding);
    manifold.friction = saturate(friction);
    manifold.tick_friction = saturate(widen(manifold.tick_friction) + friction);
    manifold.turning = saturate(normal * impulses.twisting + along_tangents(normal, impulses.rolling));

    double load = load_of(manifold.impulses);
    manifold.trusted_load = saturate(load);
    manifold.holds_place = holds(length(friction), load * material.friction) ? 1 : 0;
    manifold.holds_angle =
        holds(std::fabs(impulses.twisting), leverage * material.friction + load * material.spinning_friction);
}

void store_bounce(const ContactUse &use, const ContactImpulses &impulses, bool bounced) {
    Manifold &manifold = *use.manifold;
    double share = (use.first->pushable ? use.first : use.second)->rebound_share;
    for (int i = 0; i < manifold.count; i++) {
        double extra = (double(impulses.points[i]) - manifold.impulses[i]) * share;
        manifold.tick_impulses[i] = saturate(std::max(manifold.tick_impulses[i] + extra, 0.0));
    }
    Vector extra_friction =
        (along_tangents(use.normal(), impulses.sliding) - widen(manifold.friction)) * share;
    manifold.tick_friction = saturate(widen(manifold.tick_friction) + extra_friction);
    // An impact is no guide to the next substep.
    if (bounced) {
        std::fill_n(manifold.impulses, MANIFOLD_POINTS, 0.0F);
        manifold.friction = manifold.turning = {};
        manifold.holds_place = manifold.trusted_load = 0;
        manifold.holds_angle = false;
    }
}

} // namespace physics
