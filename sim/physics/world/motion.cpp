// Integration, by the semi-implicit Euler method.
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

constexpr size_t BODIES_PER_TASK = 1024;

// Euler's equations for a free body, in its principal axes. The angular momentum is turned by the spin at
// the middle of the substep, and the energy is never let grow.
Vector tumble(const Vector &spin, const Vector &inertia, double seconds) {
    Vector inverse_inertia{1 / inertia.x, 1 / inertia.y, 1 / inertia.z};
    Vector momentum = multiply(spin, inertia);
    Vector next = spin;
    for (int round = 0; round < 3; round++) {
        next = multiply(to_matrix(rotation_by((spin + next) * (-seconds / 2))) * momentum, inverse_inertia);
    }
    double before = dot(spin, momentum);
    double after = dot(next, multiply(next, inertia));
    return after > before ? next * std::sqrt(before / after) : next;
}

void accelerate_rigid(Body &body, double seconds) {
    const PhysicsBody &definition = body.definition;
    Matrix axes = body.pose.basis * body.inertia_axes;
    body.turn_scale = scale_columns(axes, body.principal_turn_scale);
    body.kick += widen(body.state.force) * (seconds / definition.mass.mass);

    Vector spin = body.spin();
    Vector inertia = widen(definition.mass.inertia);
    bool lopsided = inertia.x != inertia.y || inertia.y != inertia.z;
    if (lopsided && !definition.lock_rotation && !is_zero(spin) &&
        std::min({inertia.x, inertia.y, inertia.z}) > 0) {
        spin = axes * tumble(transpose_times(axes, spin), inertia, seconds);
    }
    spin += body.turn_scale * transpose_times(body.turn_scale, widen(body.state.torque) * seconds);
    body.state.velocity = saturate((body.velocity() + body.kick) * body.linear_decay);
    body.state.spin = saturate(spin * body.angular_decay);
}

// Leaves a body that would go out of range where it is, moving fast enough to halt the world.
void advance(Body &body) {
    BodyState &state = body.state;
    if (!is_in_range(body.travel) || !is_in_range(body.turn)) {
        state.velocity = saturate(is_in_range(body.velocity()) ? uniform(UNLIMITED) : body.velocity());
        return;
    }
    if (!is_zero(body.turn)) {
        state.rotation = narrow(normalize(rotation_by(body.turn) * body.rotation));
        if (!is_zero(body.local_center)) {
            state.position +=
                body.pose.basis * body.local_center - to_matrix(widen(state.rotation)) * body.local_center;
        }
    }
    state.position += body.travel;
}

void advance(Robot &robot) {
    Body &base = robot.base();
    const std::vector<double> &travel = robot.travel;
    if (!robot.fixed_base) {
        base.turn = {travel[0], travel[1], travel[2]};
        base.travel = {travel[3], travel[4], travel[5]};
        advance(base);
    }
    for (const Link &link : robot.links) {
        if (link.speed_index >= 0 && std::fabs(travel[link.speed_index]) <= PHYSICS_RANGE) {
            link.joint->state.coordinates[0] += travel[link.speed_index];
        }
    }
    robot.place_links();
}

bool leads_robot(const Body &body) {
    return body.robot && body.robot->leader == &body;
}

Vector kick_of_gravity(const World &world, const Body &body) {
    return body.pushable ? world.gravity_at(body.center) * (body.definition.gravity_scale * world.substep)
                         : Vector{};
}

} // namespace

void World::precompute_robots() {
    for (const Body *body : awake.items) {
        if (!body->removed && leads_robot(*body)) {
            for (const Link &link : body->robot->links) {
                link.body->kick = kick_of_gravity(*this, *link.body);
            }
            body->robot->precompute(substep);
        }
    }
}

void World::accelerate() {
    const std::vector<Body *> &list = awake.items;
    for_runs(settings.pool, list.size(), BODIES_PER_TASK, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; i++) {
            fetch_body_ahead(list, i);
            Body &body = *list[i];
            body.kick = kick_of_gravity(*this, body);
            if (body.pushable && !body.robot) {
                accelerate_rigid(body, substep);
            }
            body.slot = 0;
            body.is_relaying = false;
            body.travel = body.velocity() * substep;
            body.turn = body.spin() * substep;
        }
    });
}

void World::move() {
    const std::vector<Body *> &list = awake.items;
    for (Body *body : list) {
        if (leads_robot(*body)) {
            advance(*body->robot);
        }
    }
    for_runs(settings.pool, list.size(), BODIES_PER_TASK, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; i++) {
            fetch_body_ahead(list, i);
            if (!list[i]->robot) {
                advance(*list[i]);
                list[i]->derive_pose();
            }
            list[i]->derive_bounds(substep);
        }
    });
    for (Body *body : list) {
        if (body->definition.motion != MOTION_STATIC) {
            broad_phase.update(*body);
        }
    }
}

void World::check_range() {
    for (const Body *body : awake.items) {
        if (!is_in_range(body->state.position) || !is_in_range(body->velocity()) ||
            !is_in_range(body->spin())) {
            halted_body = halted_body ? std::min(halted_body, body->id) : body->id;
        }
    }
}

} // namespace physics
