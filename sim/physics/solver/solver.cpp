#include "sim/physics/solver/solver.hpp"

#include <functional>

#include "sim/physics/solver/rebound.hpp"
#include "sim/physics/solver/relay.hpp"

namespace physics {
namespace {

// The most that a substep's push may turn a body, in radians.
constexpr double LONGEST_PUSH_TURN = 0.2;
// Being pushed faster than these, in m/s and rad/s, is not resting.
constexpr double RESTLESS_PUSH_SPEED = 0.01, RESTLESS_PUSH_SPIN = 0.5;
// As PUSH_SHARE and PUSH_SPEED, for joints in the lanes.
constexpr double JOINT_PUSH_SHARE = 0.8, JOINT_PUSH_SPEED = 12;
constexpr size_t BODIES_PER_RUN = 64;

const Kernels &choose_kernels([[maybe_unused]] bool avoid_avx2) {
#ifdef __x86_64__
    if (!avoid_avx2 && __builtin_cpu_supports("avx2")) {
        return WIDE_KERNELS;
    }
#endif
    return NARROW_KERNELS;
}

// As far as the rows and the guard need it. The lanes and the bounces see to their own.
void restore_id_order(IslandGroup &group) {
    put_in_id_order(group.exact_joints);
    if (group.needs_rows || group.guards_warm_start) {
        put_in_id_order(group.bodies);
    }
    if (group.guards_warm_start) {
        put_in_id_order(group.contacts);
    }
}

} // namespace

template <typename Visit> void Solver::for_plain_bodies(const IslandGroup &group, const Visit &visit) {
    team->share(group.bodies.size(), BODIES_PER_RUN, [&](const Run &run) {
        run.visit_fetched(group.bodies, &Body::fetch_for_solving, [&](Body &body) {
            if (!body.robot) {
                visit(body);
            }
        });
    });
}

// `iterations` are spread over the span.
void Solver::configure(const PhysicsSettings &settings, const Span &given) {
    kernels = &choose_kernels(settings.avoid_avx2);
    span = given;
    seconds = span.substep;
    passes =
        std::max((settings.iterations + span.substeps - 1) / span.substeps, std::min(settings.iterations, 2));
    push_passes = (passes + 2) / 3;
    lane_settings = {};
    lane_settings.seconds = float(seconds);
    lane_settings.creep_rate = float(CREEP_SHARE / span.seconds());
    lane_settings.slop = float(SLOP);
    lane_settings.push_share = float(PUSH_SHARE);
    lane_settings.longest_push = float(PUSH_SPEED * seconds / push_passes);
    lane_settings.joint_push_share = float(JOINT_PUSH_SHARE);
    lane_settings.longest_joint_push = float(JOINT_PUSH_SPEED * seconds);
}

void Solver::prepare(const IslandGroup &group) {
    has_rows = group.needs_rows;
    ASSERT(!has_rows || span.substeps == 1);
    slots.assign(group, robots, *team, Sections::count_for(group.lane_work(), *team) > 1);
    warm_start_guard.apply(group, slots.count());
    plain_contacts.clear();
    row_contacts.clear();
    for (size_t i = 0; i < group.contacts.size() && has_rows; i++) {
        (group.contacts[i].is_exact ? row_contacts : plain_contacts).push_back(group.contacts[i]);
    }
    put_in_id_order(row_contacts);
    sections.color(*team, has_rows ? plain_contacts : group.contacts, group.lane_joints, slots);
    slots.allocate(group);
    sections.deal([&](const Run &run) {
        size_t place = run.begin(group.bodies.size());
        run.visit_fetched(group.bodies, &Body::fetch_for_solving, [&](Body &body) {
            if (!group.lane_joints.empty()) {
                visit_joints_ahead(group.bodies, place++, std::mem_fn(&Joint::fetch_definition));
            }
            if (!body.robot) {
                slots.load(body, span);
            }
        });
    });
    if (has_rows) {
        mechanism.begin(robots, group, seconds);
        unsolved = slots.velocities;
    }
}

void Solver::start(const IslandGroup &group) {
    sections.sweep({SweepKind::START, kernels->start, slots.view(), lane_settings});
    if (has_rows) {
        mechanism.build(group.exact_joints, row_contacts, slots.count());
        mechanism.rows.warm_start(slots.velocities.data());
    }
}

// Exact joints have the last word: they are what a user sees come apart.
void Solver::iterate(int count, SlotList &velocities) {
    Sweep solving{SweepKind::SOLVE, kernels->solve, slots.view(), lane_settings};
    solving.slots.velocities = velocities.data();
    if (!has_rows) {
        sections.sweep(solving, count);
        return;
    }
    for (int i = 0; i < count; i++) {
        sections.sweep(solving);
        if (!mechanism.rows.solve(velocities.data()) && sections.are_empty()) {
            break;
        }
    }
}

void Solver::push_lanes(int pass) {
    lane_settings.is_first_push = pass == 0;
    sections.sweep({SweepKind::PUSH, kernels->push, slots.view(), lane_settings});
}

// Returns whether there are any.
bool Solver::read_pushes() {
    bool any = false;
    pushed.resize(slots.count());
    for (size_t slot = 0; slot < pushed.size(); slot++) {
        pushed[slot] = slots.push_of(slot);
        any = any || !is_zero(linear_part(pushed[slot])) || !is_zero(angular_part(pushed[slot]));
    }
    return any;
}

// The lanes act on whole displacements, and the rows on the pushes alone.
void Solver::push_with_rows() {
    push_lanes(0);
    if (!read_pushes() && !mechanism.needs_push(slots.velocities.data())) {
        return;
    }
    mechanism.begin_push(slots.velocities.data());
    for (int pass = 0; pass < push_passes; pass++) {
        if (pass > 0 && !sections.are_empty()) {
            push_lanes(pass);
            read_pushes();
        }
        bool changed = mechanism.rows.solve(pushed.data());
        for (size_t slot = 0; slot < pushed.size(); slot++) {
            slots.set_push(slot, pushed[slot]);
        }
        if (!changed && sections.are_empty()) {
            break;
        }
    }
    mechanism.end_push();
}

void Solver::run_substep(const IslandGroup &group, int substep, const PhysicsSettings &settings) {
    iterate(passes, slots.velocities);
    while (has_rows && mechanism.revise(slots.velocities.data())) {
        slots.velocities = unsolved;
        start(group);
        iterate(passes, slots.velocities);
    }
    sections.sweep({SweepKind::ADVANCE, nullptr, slots.view(), lane_settings, substep});
    lane_settings.elapsed = float(seconds) * float(substep);
    lane_settings.is_last_substep = substep == span.substeps;
    if (has_rows) {
        mechanism.store(1.0 / settings.substeps);
        push_with_rows();
        return;
    }
    for (int pass = 0; pass < push_passes; pass++) {
        push_lanes(pass);
    }
}

void Solver::bounce(const IslandGroup &group, int iterations) {
    if (span.substeps == 1) {
        relay_blows(group.contacts, slots.velocities);
    }
    sections.aim_bounces(bouncing_islands);
    if (has_rows && mechanism.aim_bounces()) {
        bouncing_islands.push_back(group.bodies[0]->node);
    }
    if (bouncing_islands.empty()) {
        return;
    }
    std::sort(bouncing_islands.begin(), bouncing_islands.end());
    bouncing_islands.erase(std::unique(bouncing_islands.begin(), bouncing_islands.end()),
                           bouncing_islands.end());
    rebounding = slots.velocities;
    iterate(iterations, rebounding);
    sections.complete();
    share_rebounds(group, bouncing_islands, slots.velocities, rebounding, seconds);
    sections.store_bounces(bouncing_islands);
    if (has_rows) {
        mechanism.store_bounces();
    }
}

void Solver::find_motion(Body &body) const {
    const Slot &displacement = slots.displacements[body.slot];
    Slot push = slots.push_of(body.slot);
    Vector pushed_turn = body.turn_scale * angular_part(push);
    if (length_squared(linear_part(push) * body.move_scale) > square(RESTLESS_PUSH_SPEED * span.seconds()) ||
        length_squared(pushed_turn) > square(RESTLESS_PUSH_SPIN * span.seconds())) {
        body.state.rest_seconds = 0;
    }
    Vector turn = body.spin() * span.seconds() + body.turn_scale * angular_part(displacement);
    double longest = LONGEST_PUSH_TURN * span.substeps;
    if (length_squared(pushed_turn) > square(longest)) {
        turn += normalize(pushed_turn) * longest - pushed_turn;
    }
    body.plan_motion(body.velocity() * span.seconds() + linear_part(displacement) * body.move_scale, turn);
}

void Solver::find_velocities(Body &body) const {
    Vector linear = linear_part(slots.velocities[body.slot]);
    Vector angular = angular_part(slots.velocities[body.slot]);
    if (body.rebound_share > 0) {
        linear += (linear_part(rebounding[body.slot]) - linear) * body.rebound_share;
        angular += (angular_part(rebounding[body.slot]) - angular) * body.rebound_share;
    }
    body.state.velocity = saturate(body.velocity() + linear * body.move_scale);
    // The spin was solved for the inertia at the start, so it goes round with the body, which keeps its
    // energy.
    body.state.spin = saturate(rotate(body.turn, body.spin() + body.turn_scale * angular));
}

void Solver::finish(const IslandGroup &group, const PhysicsSettings &settings) {
    sections.sweep({SweepKind::STORE, kernels->remember, {}, lane_settings});
    sections.complete();
    bouncing_islands.clear();
    for_plain_bodies(group, [&](Body &body) {
        find_motion(body);
        if (!group.is_elastic) {
            find_velocities(body);
        }
    });
    if (group.is_elastic) {
        bounce(group, settings.iterations);
        for_plain_bodies(group, [&](Body &body) { find_velocities(body); });
    }
}

void Solver::solve(IslandGroup &group, const PhysicsSettings &settings, const Span &given, Team &helpers) {
    team = &helpers;
    configure(settings, given);
    restore_id_order(group);
    prepare(group);
    sections.begin_sweeps(span, settings.tick_seconds, !has_rows);
    start(group);
    for (int substep = 1; substep <= span.substeps; substep++) {
        run_substep(group, substep, settings);
    }
    finish(group, settings);
    if (has_rows) {
        mechanism.finish(pushed.data(), bouncing_islands.empty() ? nullptr : rebounding.data());
    }
}

} // namespace physics
