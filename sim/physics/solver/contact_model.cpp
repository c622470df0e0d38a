#include "sim/physics/solver/contact_model.hpp"

namespace physics {
namespace {

// Halfway across an overlap, but on the first body while there is a gap.
Vector acting_point(const PatchPoint &point, const Vector &normal) {
    return point.position + normal * (std::min(point.distance, 0.0) / 2);
}

// A point that bears a load has a gap only through the solver's own error. Letting it fall through that gap
// would feed the error back as speed, and set a tall stack rocking.
double usable_gap(double distance, const ContactPoint &point) {
    return std::max(distance - (point.impulse > 0 ? SLOP : 0), 0.0);
}

} // namespace

ContactModel::ContactModel(const ContactUse &use, double seconds) {
    const Manifold &manifold = *use.manifold;
    const Body &a = *use.first;
    const Body &b = *use.second;
    normal = use.normal();
    friction = std::sqrt(double(a.definition.friction) * b.definition.friction);
    spinning_friction = std::max(a.definition.spinning_friction, b.definition.spinning_friction);
    rolling_friction = std::max(a.definition.rolling_friction, b.definition.rolling_friction);

    Vector places[MAX_POINTS];
    Vector middle{};
    double total_weight = 0;
    for (int i = 0; i < manifold.count; i++) {
        PatchPoint point = locate(a, b, manifold.points[i], normal);
        places[i] = acting_point(point, normal);
        Direction direction = along(normal, places[i] - a.center, places[i] - b.center);
        double opening = direction.rate(a, b);
        points[i] = {direction, -usable_gap(point.distance, manifold.points[i]) / seconds - opening,
                     std::max(-point.distance, 0.0), 0};
        start.points[i] = manifold.points[i].impulse;
        // Until there is a load, it is expected on the points that are nearest.
        double weight = start.points[i] + 1e-12 / square(std::max(point.distance, 0.0) + SLOP);
        middle += places[i] * weight;
        total_weight += weight;
    }
    middle = middle / total_weight;
    for (int i = 0; i < manifold.count; i++) {
        points[i].radius = length(places[i] - middle);
    }
    Vector tangent = any_perpendicular(normal);
    for (int i = 0; i < 2; i++) {
        sliding[i] = along(tangent, middle - a.center, middle - b.center);
        start.sliding[i] = float(dot(widen(manifold.friction), tangent));
        start.rolling[i] = rolling_friction > 0 ? float(dot(widen(manifold.turning), tangent)) : 0;
        tangent = cross(normal, tangent);
    }
    start.twisting = float(dot(widen(manifold.turning), normal));
}

BounceAim aim_bounce(const ContactUse &use, double seconds) {
    const Manifold &manifold = *use.manifold;
    const Body &a = *use.first;
    const Body &b = *use.second;
    double restitution = std::max(a.definition.restitution, b.definition.restitution);
    BounceAim aim{restitution > 0, false, {}};
    double *targets = aim.targets;
    if (restitution <= 0 || !manifold.is_loaded()) {
        // What a rebound heads for is left to the next substep, where it can bounce in its turn.
        std::fill_n(targets, MAX_POINTS, -PHYSICS_RANGE);
        return aim;
    }
    Vector normal = use.normal();
    double kick = dot(a.kick - b.kick, normal);

    for (int i = 0; i < manifold.count; i++) {
        PatchPoint point = locate(a, b, manifold.points[i], normal);
        Vector place = acting_point(point, normal);
        double closing = -along(normal, place - a.center, place - b.center).rate(a, b);
        targets[i] = closing - usable_gap(point.distance, manifold.points[i]) / seconds;
        if (a.is_relaying && b.is_relaying) {
            targets[i] = closing + std::max(dot(b.relayed_velocity - a.relayed_velocity, normal), 0.0);
            aim.bounces = true;
        } else if (targets[i] > 0 && closing > LEAST_BOUNCE_SPEED + 2 * std::fabs(kick)) {
            // Velocities are those of the middle of a substep. The speed at the moment of impact is what
            // rebounds, whenever in the substep that falls.
            double impact =
                std::sqrt(std::max(square(closing - kick / 2) + 2 * kick / seconds * point.distance, 0.0));
            targets[i] = closing + std::max(restitution * impact + kick / 2, 0.0);
            aim.bounces = true;
        }
    }
    return aim;
}

void store_impulses(const ContactUse &use, const ContactImpulses &impulses) {
    Manifold &manifold = *use.manifold;
    Vector normal = use.normal();
    Vector tangent = any_perpendicular(normal);
    Vector bitangent = cross(normal, tangent);
    manifold.friction = saturate(tangent * impulses.sliding[0] + bitangent * impulses.sliding[1]);
    manifold.turning = saturate(normal * impulses.twisting + tangent * impulses.rolling[0] +
                                bitangent * impulses.rolling[1]);
    for (int i = 0; i < manifold.count; i++) {
        ContactPoint &point = manifold.points[i];
        point.impulse = saturate(impulses.points[i]);
        point.tick_impulse = saturate(double(point.tick_impulse) + point.impulse);
    }
}

void store_bounce(const ContactUse &use, const float (&impulses)[MAX_POINTS], bool bounced) {
    Manifold &manifold = *use.manifold;
    for (int i = 0; i < manifold.count; i++) {
        ContactPoint &point = manifold.points[i];
        point.tick_impulse =
            saturate(std::max(double(point.tick_impulse) - point.impulse + impulses[i], 0.0));

        // An impact is no guide to the next substep.
        point.impulse = bounced ? 0 : point.impulse;
    }
    if (bounced) {
        manifold.friction = manifold.turning = {};
    }
}

} // namespace physics
