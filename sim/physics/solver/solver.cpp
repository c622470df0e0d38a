#include "sim/physics/solver/solver.hpp"

#include "sim/physics/solver/relay.hpp"

namespace physics {
namespace {

constexpr size_t SLOT_SIZE = COUNT_OF(Slot{}.values);
// The most that a push may turn a body or move a robot's joint, in radians or metres.
constexpr double LONGEST_PUSH_TURN = 0.2;
// Being pushed faster than this, in m/s, is not resting.
constexpr double RESTLESS_PUSH_SPEED = 0.01;

const Kernels &choose_kernels([[maybe_unused]] bool avoid_avx2) {
#ifdef __x86_64__
    if (!avoid_avx2 && __builtin_cpu_supports("avx2")) {
        return WIDE_KERNELS;
    }
#endif
    return NARROW_KERNELS;
}

Vector linear_change(const Body &body, const Slot &slot) {
    return Vector{slot.values[0], slot.values[1], slot.values[2]} * body.move_scale;
}

Vector angular_change(const Body &body, const Slot &slot) {
    return body.turn_scale * Vector{slot.values[4], slot.values[5], slot.values[6]};
}

void find_speed_changes(const Robot &robot, const std::vector<Slot> &slots, std::vector<double> &changes) {
    changes.resize(robot.speed_count);
    for (size_t i = 0; i < changes.size(); i++) {
        changes[i] = slots[robot.leader->slot + i / SLOT_SIZE].values[i % SLOT_SIZE];
    }
    robot.multiply_by_factor(changes);
}

// A light link under great tension would swing faster than substeps can follow. It is given the least
// inertia that keeps it stable, and keeps its angular momentum.
void steady_against_tension(Body &body, Slot &slot, double seconds) {
    double least_inertia = 0;
    for (const Joint *joint : body.joints) {
        const Pose &frame = joint->a == &body ? joint->definition.frame_a : joint->definition.frame_b;
        if (!joint->state.broken) {
            least_inertia += seconds * joint->state.load * length(widen(frame.position) - body.local_center);
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        double excess = least_inertia * square(body.principal_turn_scale[axis]);
        if (excess > 1) {
            Vector &scale = body.turn_scale.axis[axis];
            scale = scale / std::sqrt(excess);
            slot.values[4 + axis] =
                float(-dot(body.spin(), scale) / length_squared(scale) * (1 - 1 / excess));
        }
    }
}

} // namespace

size_t Solver::assign_slots(const IslandGroup &group) {
    size_t count = FIRST_BODY_SLOT;
    robots.clear();
    for (Body *body : group.bodies) {
        if (!body->robot) {
            body->slot = count++;
        } else if (body == body->robot->leader) {
            body->slot = count;
            count += (body->robot->speed_count + SLOT_SIZE - 1) / SLOT_SIZE;
            robots.push_back(body->robot);
        } else {
            body->slot = body->robot->leader->slot;
        }
    }
    return count;
}

void Solver::prepare(const IslandGroup &group, TaskPool *pool) {
    size_t slot_count = assign_slots(group);
    moving.assign(slot_count, {});
    for (Robot *robot : robots) {
        robot->accelerate(seconds);
    }
    for (size_t i = 0; i < group.bodies.size() && !group.joints.empty(); i++) {
        if (!group.bodies[i]->robot && group.bodies[i]->joints.size() > 1) {
            steady_against_tension(*group.bodies[i], moving[group.bodies[i]->slot], seconds);
        }
    }
    plain_contacts.clear();
    row_contacts.clear();
    bool all_plain = robots.empty() && !group.is_lopsided;
    for (size_t i = 0; i < group.contacts.size() && !all_plain; i++) {
        const Body &a = *group.contacts[i].first;
        const Body &b = *group.contacts[i].second;
        bool as_rows = group.is_lopsided || (a.robot && a.pushable) || (b.robot && b.pushable);
        (as_rows ? row_contacts : plain_contacts).push_back(group.contacts[i]);
    }
    bundles.build(all_plain ? group.contacts : plain_contacts, slot_count, seconds, pool);
    mechanism.build(robots, group.joints, row_contacts, slot_count, seconds);
}

// Joints have the last word: they are what a user sees come apart.
void Solver::iterate(int iterations, void (*kernel)(const BundleRun &, Slot *), std::vector<Slot> &slots) {
    BundleRun run = bundles.run();
    for (int i = 0; i < iterations; i++) {
        kernel(run, slots.data());
        if (!mechanism.rows.solve(slots.data()) && run.count == 0) {
            break;
        }
    }
}

void Solver::push(int iterations) {
    pushed.assign(moving.size(), {});
    PushSettings settings{float(seconds), float(SLOP), float(PUSH_SHARE), float(PUSH_SPEED * seconds)};
    bool overlaps = kernels->aim_push(bundles.run(), moving.data(), settings);
    if (overlaps || mechanism.needs_push(moving.data())) {
        mechanism.begin_push(moving.data());
        iterate(iterations, kernels->push, pushed);
        mechanism.end_push();
    }
}

void Solver::bounce(const IslandGroup &group, int iterations) {
    bouncing_islands.clear();
    relay_blows(group.contacts, moving);
    bundles.aim_bounces(seconds, bouncing_islands);
    if (mechanism.aim_bounces()) {
        bouncing_islands.push_back(group.bodies[0]->node);
    }
    if (!bouncing_islands.empty()) {
        std::sort(bouncing_islands.begin(), bouncing_islands.end());
        rebounding = moving;
        iterate(iterations, kernels->solve, rebounding);
        bundles.store_bounces(bouncing_islands);
        mechanism.store_bounces();
    }
}

const std::vector<Slot> &Solver::final_slots(const Body &body) const {
    return std::binary_search(bouncing_islands.begin(), bouncing_islands.end(), body.node) ? rebounding
                                                                                           : moving;
}

void Solver::finish(Body &body) const {
    Vector shift = linear_change(body, pushed[body.slot]);
    Vector twist = angular_change(body, pushed[body.slot]);
    if (length_squared(twist) > square(LONGEST_PUSH_TURN)) {
        twist = normalize(twist) * LONGEST_PUSH_TURN;
    }
    if (length_squared(shift) > square(RESTLESS_PUSH_SPEED * seconds)) {
        body.state.rest_seconds = 0;
    }
    body.travel += linear_change(body, moving[body.slot]) * seconds + shift;
    body.turn += angular_change(body, moving[body.slot]) * seconds + twist;
    const Slot &last = final_slots(body)[body.slot];
    body.state.velocity = saturate(body.velocity() + linear_change(body, last));
    body.state.spin = saturate(body.spin() + angular_change(body, last));
}

void Solver::finish(Robot &robot) {
    find_speed_changes(robot, moving, speed_changes);
    find_speed_changes(robot, pushed, joint_shifts);
    double longest = LONGEST_PUSH_TURN;
    for (double shift : joint_shifts) {
        longest = std::max(longest, std::fabs(shift));
    }
    robot.get_speeds(robot.travel);
    for (size_t i = 0; i < robot.travel.size(); i++) {
        robot.travel[i] =
            (robot.travel[i] + speed_changes[i]) * seconds + joint_shifts[i] * (LONGEST_PUSH_TURN / longest);
    }
    if (!bouncing_islands.empty()) {
        find_speed_changes(robot, rebounding, speed_changes);
    }
    robot.add_speeds(speed_changes);
}

void Solver::solve(const IslandGroup &group, const PhysicsSettings &settings, double substep) {
    kernels = &choose_kernels(settings.avoid_avx2);
    seconds = substep;
    prepare(group, settings.pool);

    kernels->warm_start(bundles.run(), moving.data());
    mechanism.rows.warm_start(moving.data());
    iterate(settings.iterations, kernels->solve, moving);
    bundles.store(settings.pool);
    mechanism.store(1.0 / settings.substeps);
    push((settings.iterations + 2) / 3);
    bounce(group, settings.iterations);

    for (size_t i = 0; i < group.bodies.size(); i++) {
        fetch_body_ahead(group.bodies, i);
        if (!group.bodies[i]->robot) {
            finish(*group.bodies[i]);
        }
    }
    for (Robot *robot : robots) {
        finish(*robot);
    }
}

} // namespace physics
