// Gauss-Seidel descends on the kinetic energy, so it adds none if it starts no higher than the bodies would
// be with no impulse at all. After a heavy impact the last substep's impulses can start far higher, and where
// masses are unequal the passes do not take all of that back. Those impulses are then scaled by the γ in [0,
// 1] that minimises
//
//     E(γ) = ½ |u + γ w|²,    γ = -(u · w) / (w · w).
#include "sim/physics/solver/warm_start.hpp"

namespace physics {
namespace {

// A stack that is settling needs its warm start, though that may give it this much speed, in m/s.
constexpr double TOLERATED_SPEED = 0.5;

void scale_impulses(Manifold &manifold, float factor) {
    for (float &impulse : manifold.impulses) {
        impulse *= factor;
    }
    manifold.friction = vec3_scale(manifold.friction, factor);
    manifold.turning = vec3_scale(manifold.turning, factor);
}

} // namespace

void WarmStartGuard::add(const ContactUse &use) {
    const Manifold &manifold = *use.manifold;
    Vector moment{};
    for (int i = 0; i < manifold.count; i++) {
        moment += widen(manifold.points[i].arm) * manifold.impulses[i];
    }
    double load = load_of(manifold.impulses);
    Vector linear = use.normal() * load + widen(manifold.friction);
    Vector angular = cross(moment / load, linear) + widen(manifold.turning);
    impulses[use.first->slot].linear -= linear;
    impulses[use.first->slot].angular -= angular;
    impulses[use.second->slot].linear += linear;
    impulses[use.second->slot].angular += angular + cross(use.first->center - use.second->center, linear);
}

void WarmStartGuard::apply(const IslandGroup &group, size_t slot_count) {
    if (!group.guards_warm_start) {
        return;
    }
    bool any = false;
    for (const ContactUse &use : group.contacts) {
        if (use.guards_warm_start && is_loaded(*use.manifold)) {
            if (!any) {
                impulses.assign(slot_count, {});
                any = true;
            }
            add(use);
        }
    }
    if (!any) {
        return;
    }
    for (const Body *body : group.bodies) {
        products.resize(std::max<size_t>(products.size(), body->node + 1));
        products[body->node] = {};
    }
    for (const Body *body : group.bodies) {
        const auto &[linear, angular] = impulses[body->slot];
        products[body->node].mass += body->definition.mass.mass;
        products[body->node].u_w += dot(body->velocity(), linear) + dot(body->spin(), angular);
        products[body->node].w_w += length_squared(linear * body->move_scale) +
                                    length_squared(transpose_times(body->turn_scale, angular));
    }
    for (const ContactUse &use : group.contacts) {
        auto [u_w, w_w, mass] = products[use.island];
        if (u_w + w_w / 2 > mass * square(TOLERATED_SPEED) / 2) {
            scale_impulses(*use.manifold, float(std::max(-u_w / w_w, 0.0)));
        }
    }
}

} // namespace physics
