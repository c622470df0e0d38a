#include "sim/physics/dynamics/body.hpp"

#include "sim/physics/dynamics/archive.hpp"

namespace physics {
namespace {

double inverse_root(double value) {
    return value > 0 ? 1 / std::sqrt(value) : 0;
}

Hash hash_definition(const PhysicsBody &body) {
    Hasher hasher;
    const MassProperties &mass = body.mass;
    hasher(uint8_t(body.motion), body.collider != nullptr, mass.mass, mass.center, mass.inertia,
           mass.inertia_rotation);
    hasher(body.friction, body.restitution, body.rolling_friction, body.spinning_friction);
    hasher(body.linear_damping, body.angular_damping, body.group, body.mask, body.gravity_scale);
    hasher(body.ccd, body.sensor, body.can_sleep, body.lock_rotation, body.surface_velocity);
    return hasher.finish();
}

// Sets its bounds, with room for how it may move.
void look_ahead(Body &body, const Span &span) {
    const Collider &collider = *body.definition.collider;
    double radius = collider.is_ball ? length(collider.parts[0].pose.origin - body.local_center)
                                     : collider.radius + length(body.local_center);
    body.spin_reach = radius * std::min(1.0, length(body.spin()) * span.seconds());
    Vector ahead = body.velocity() * span.seconds();
    double longest = longest_reach(collider) * span.substeps;
    if (!body.definition.ccd && length_squared(ahead) > square(longest)) {
        ahead = normalize(ahead) * longest;
    }
    body.bounds = expand(stretch(collider.bounds_at(body.pose), ahead),
                         CONTACT_MARGIN / 2 + body.spin_reach + body.margin());
}

} // namespace

void Body::define(const PhysicsBody &body, double substep) {
    collider_retain(body.collider);
    collider_release(definition.collider);
    geoms = body.geom_count + body.excluded_count > 0 ? std::make_unique<Geoms>(body) : nullptr;
    definition = body;
    definition.geoms = nullptr;
    definition.excluded = nullptr;
    is_conveyor = !vec3_is_zero(body.surface_velocity);
    has_plane = body.collider && body.collider->has_plane;
    if (robot) {
        definition.motion = pushable ? MOTION_DYNAMIC : MOTION_STATIC;
    } else {
        pushable = body.motion == MOTION_DYNAMIC;
    }
    if (!pushable) {
        definition.mass = {0, {}, {}, quat_identity()};
        slot = 0;
    }
    const MassProperties &mass = definition.mass;
    local_center = widen(mass.center);
    inertia_axes = to_matrix(widen(mass.inertia_rotation));
    move_scale = inverse_root(mass.mass);
    principal_turn_scale = {inverse_root(mass.inertia.x), inverse_root(mass.inertia.y),
                            inverse_root(mass.inertia.z)};
    if (body.lock_rotation) {
        principal_turn_scale = {};
    }
    linear_decay = exact_exp(-body.linear_damping * substep);
    angular_decay = exact_exp(-body.angular_damping * substep);
    definition_hash = hash_definition(definition) + (geoms ? geoms->hash : 0);
}

// Adding zero turns -0 into 0: the sign of a zero from the lanes depends on what else was in its bundle.
void Body::plan_motion(const Vector &planned_travel, const Vector &planned_turn) {
    is_runaway = !is_in_range(planned_travel) || !is_in_range(planned_turn);
    travel = is_runaway ? Vector{} : planned_travel + Vector{};
    turn = is_runaway ? Rotation{} : rotation_by(planned_turn + Vector{});
}

void Body::derive_pose() {
    rotation = widen(state.rotation);
    pose = {to_matrix(rotation), state.position};
    center = pose * local_center;
}

void Body::derive_bounds(const Span &span) {
    const Collider *collider = definition.collider;
    if (!collider) {
        return;
    }
    if (is_responsive() && (robot || span.substeps == 1) && !definition.ccd) {
        spin_reach = 0;
        bounds = expand(collider->bounds_at(pose), PARTING_GAP / 2 + margin());
    } else {
        look_ahead(*this, span);
    }
    // Keeps the trees' single-precision arithmetic finite.
    const Vector edge = uniform(1e12);
    bounds = {maximum(minimum(bounds.low, edge), -edge), maximum(minimum(bounds.high, edge), -edge)};
}

} // namespace physics
