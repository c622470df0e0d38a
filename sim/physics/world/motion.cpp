// Integration, by the semi-implicit Euler method.
#include "sim/physics/dynamics/tumble.hpp"
#include "sim/physics/world/world.hpp"

namespace physics {
namespace {

bool tumbles(const Body &body) {
    const Vec3 &inertia = body.definition.mass.inertia;
    return (inertia.x != inertia.y || inertia.y != inertia.z) && !body.definition.lock_rotation &&
           std::min({inertia.x, inertia.y, inertia.z}) > 0;
}

Vector kick_of(const World &world, const Body &body, const Vector &center) {
    Vector kick = world.gravity_at(center) * (body.definition.gravity_scale * world.substep);
    return body.robot ? kick : kick + widen(body.state.force) * (world.substep / body.definition.mass.mass);
}

// Gives it the velocities of the span's first substep, before constraints act. Its spin tumbles and decays
// for all of the span at once, since the solver holds its inertia still.
void accelerate_rigid(Body &body, const Span &span) {
    Matrix axes = body.pose.basis * body.inertia_axes;
    body.turn_scale = scale_columns(axes, body.principal_turn_scale);
    Vector spin = body.spin();
    if (tumbles(body) && !is_zero(spin)) {
        spin = axes *
               tumble(transpose_times(axes, spin), widen(body.definition.mass.inertia), span.seconds()).spin;
    }
    spin += body.turn_scale * transpose_times(body.turn_scale, widen(body.state.torque) * span.substep);
    for (int i = 0; i < span.substeps; i++) {
        spin = spin * body.angular_decay;
    }
    body.state.velocity = saturate(body.velocity() * body.linear_decay + body.kick);
    body.state.spin = saturate(spin);
}

// Turns a body that touches nothing, in its principal axes. With no torque or damping, one step serves for
// all.
void spin_freely(Body &body, const Span &span) {
    bool is_steady = vec3_is_zero(body.state.torque) && body.angular_decay == 1;
    Span steps = is_steady ? Span{span.seconds(), 1} : span;
    Rotation axes = body.rotation * widen(body.definition.mass.inertia_rotation);
    Vector inverse_inertia = multiply(body.principal_turn_scale, body.principal_turn_scale);
    Vector spin = rotate(inverse(axes), body.spin());
    Rotation turned = axes;
    for (int i = 0; i < steps.substeps; i++) {
        spin += multiply(rotate(inverse(turned), widen(body.state.torque)), inverse_inertia) * steps.substep;
        spin = spin * body.angular_decay;
        if (!is_in_range(spin)) {
            break;
        }
        Tumble step = tumbles(body) ? tumble(spin, widen(body.definition.mass.inertia), steps.substep)
                                    : Tumble{spin, rotation_by(spin * steps.substep)};
        spin = step.spin;
        turned = turned * step.turn;
    }
    body.turn = turned * inverse(axes);
    if (tumbles(body) || !is_steady) {
        body.state.spin = saturate(rotate(turned, spin));
    }
}

// Plans the whole span of a body that touches nothing.
void fly(const World &world, Body &body, const Span &span) {
    Vector velocity = body.velocity();
    Vector travel{};
    for (int i = 0; i < span.substeps; i++) {
        Vector kick =
            i == 0 || world.gravity_sources.empty() ? body.kick : kick_of(world, body, body.center + travel);
        velocity = velocity * body.linear_decay + kick;
        travel += velocity * span.substep;
    }
    body.state.velocity = saturate(velocity);
    body.plan_motion(travel, {});
    if (!vec3_is_zero(body.state.spin) || !vec3_is_zero(body.state.torque)) {
        spin_freely(body, span);
    }
}

// Leaves a body that would go out of range where it is, moving fast enough to halt the world.
void advance(Body &body) {
    BodyState &state = body.state;
    if (body.is_runaway) {
        state.velocity = saturate(is_in_range(body.velocity()) ? uniform(UNLIMITED) : body.velocity());
        return;
    }
    if (!is_zero(body.turn.v)) {
        state.rotation = narrow(normalize(body.turn * body.rotation));
        if (!is_zero(body.local_center)) {
            state.position +=
                body.pose.basis * body.local_center - to_matrix(widen(state.rotation)) * body.local_center;
        }
    }
    state.position += body.travel;
}

bool leads_robot(const Body &body) {
    return body.robot && body.robot->leader == &body;
}

void begin_motion(Body &body) {
    body.start_center = body.center;
    body.start_rotation = body.rotation;
}

// As it really went, rounding and all. Only contacts ask how a link turned.
void measure_motion(Body &body) {
    body.travel = body.center - body.start_center;
    if (body.robot && body.pairs.empty()) {
        return;
    }
    body.turn = body.rotation * inverse(body.start_rotation);
    body.turn_matrix = to_matrix(body.turn);
}

} // namespace

void World::accelerate(const Span &stride) {
    const std::vector<Body *> &list = cohort.bodies;
    team->share(list.size(), BODIES_PER_RUN, [&](const Run &run) {
        run.visit_fetched(list, &Body::fetch_for_solving, [&](Body &body) {
            begin_motion(body);
            body.kick = kick_of(*this, body, body.center);
            body.is_relaying = false;
            body.rebound_share = 0;
            if (body.robot) {
                body.travel = body.velocity() * stride.seconds();
            } else if (cohort.islands[body.node].is_lone()) {
                fly(*this, body, stride);
            } else {
                accelerate_rigid(body, stride);
            }
            if (!body.robot) {
                note_range(body);
            }
        });
    });
}

void World::move() {
    const std::vector<Body *> &list = cohort.bodies;
    for (size_t i = 0; !robots.empty() && i < list.size(); i++) {
        if (leads_robot(*list[i])) {
            list[i]->robot->advance(substep);
        }
    }
    broad_phase.update_all(*team, list, [&](Body &body) {
        if (!body.robot) {
            advance(body);
            body.derive_pose();
        }
        measure_motion(body);
        body.derive_bounds(span);
        note_range(body);
    });
}

void World::list_kinematic_paths() {
    kinematic_paths.clear();
    kinematic_substep = 0;
    for (Body *body : awake_scenery) {
        if (body->is_moving_support()) {
            kinematic_paths.push_back({body, body->state.position, body->state.rotation});
        }
    }
}

void World::pose_kinematic_bodies(int substeps) {
    if (std::exchange(kinematic_substep, substeps) == substeps) {
        return;
    }
    for (const KinematicPath &path : kinematic_paths) {
        Body &body = *path.body;
        begin_motion(body);
        body.state.position = path.position;
        body.state.rotation = path.rotation;
        if (substeps > 0) {
            body.rotation = widen(path.rotation);
            body.plan_motion(body.velocity() * (substep * substeps), body.spin() * (substep * substeps));
            advance(body);
        }
        place(body);
        measure_motion(body);
        note_range(body);
    }
}

// The lowest id wins, whichever thread comes first.
void World::note_range(const Body &body) {
    if (!is_in_range(body.state.position) || !is_in_range(body.velocity()) || !is_in_range(body.spin())) {
        std::lock_guard<std::mutex> guard(results_lock);
        halted_body = halted_body ? std::min(halted_body, body.id) : body.id;
    }
}

} // namespace physics
