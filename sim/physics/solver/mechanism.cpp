#include "sim/physics/solver/mechanism.hpp"

#include <utility>

#include "sim/physics/forest.hpp"

namespace physics {
namespace {

// Factoring a block costs the square of this for each row.
constexpr size_t JOINT_BAND_ROWS = 96;
constexpr double LONGEST_JOINT_PUSH = 0.1;
constexpr double LONGEST_SWING = 0.5;

struct PlainJoint {
    Joint *joint;
    uint32_t set;
    bool closes_loop;
};

// The robot whose block takes what acts between two bodies.
const Robot *robot_of(const Body &a, const Body &b) {
    if (a.robot && a.pushable) {
        return a.robot;
    }
    return b.pushable ? b.robot : nullptr;
}

bool is_wrong(const Row &row, double position_error) {
    bool resists =
        row.role == RowRole::LOCK || (row.role == RowRole::BARRIER && (position_error > 0) == (row.high > 0));
    return resists && std::fabs(position_error) > JOINT_SLOP;
}

} // namespace

void Mechanism::add_robot(RobotRows &own, const std::vector<Joint *> &joints,
                          const std::vector<ContactUse> &contacts) {
    rows.start_block();
    own.add_rows(rows);
    for (Joint *joint : joints) {
        if (robot_of(*joint->a, *joint->b) == own.robot) {
            rows.make_room();
            add_joint(*joint, true);
        }
    }
    for (const ContactUse &use : contacts) {
        if (robot_of(*use.first, *use.second) == own.robot) {
            rows.make_room();
            add_contact(use);
        }
    }
}

// Each connected set of joints has blocks of its own. A block takes joints whose bodies it met lately, so
// that its matrix is a narrow band.
void Mechanism::add_plain_joints(const std::vector<Joint *> &joints, size_t slot_count) {
    Forest connected(slot_count);
    Forest rigid(slot_count);
    std::vector<PlainJoint> waiting;
    for (Joint *joint : joints) {
        uint32_t a = joint->a->slot;
        uint32_t b = joint->b->slot;
        connected.unite(a == STILL_SLOT ? b : a, b == STILL_SLOT ? a : b);
        JointType type = joint->definition.type;
        waiting.push_back({joint, 0, type == JOINT_GEAR || (type != JOINT_SPRING && !rigid.unite(a, b))});
    }
    for (PlainJoint &plain : waiting) {
        plain.set = connected.root_of(std::max(plain.joint->a->slot, plain.joint->b->slot));
    }
    std::stable_sort(waiting.begin(), waiting.end(),
                     [](const PlainJoint &a, const PlainJoint &b) { return a.set < b.set; });

    std::vector<size_t> first_row(slot_count);
    while (!waiting.empty()) {
        std::fill(first_row.begin(), first_row.end(), SIZE_MAX);
        size_t left = 0;
        uint32_t set = STILL_SLOT;
        for (PlainJoint plain : waiting) {
            size_t &of_a = first_row[plain.joint->a->slot];
            size_t &of_b = first_row[plain.joint->b->slot];
            size_t next_row = rows.rows.size();
            if (next_row - std::min({of_a, of_b, next_row}) > JOINT_BAND_ROWS) {
                waiting[left++] = plain;
                continue;
            }
            if (std::exchange(set, plain.set) != plain.set) {
                rows.start_block();
            }
            of_a = std::min(of_a, next_row);
            of_b = std::min(of_b, next_row);
            first_row[STILL_SLOT] = SIZE_MAX;
            add_joint(*plain.joint, plain.closes_loop);
        }
        waiting.resize(left);
    }
}

void Mechanism::begin(const std::vector<Robot *> &robots, const IslandGroup &group, double substep) {
    seconds = substep;
    has_pushed = false;
    robot_count = robots.size();
    bool is_alone = group.contacts.empty() &&
                    std::all_of(group.exact_joints.begin(), group.exact_joints.end(),
                                [](const Joint *joint) { return is_response(joint->definition.softness); });
    robot_rows.resize(std::max(robot_rows.size(), robot_count));
    for (size_t i = 0; i < robot_count; i++) {
        robot_rows[i].begin(*robots[i], seconds, is_alone);
    }
}

void Mechanism::build(const std::vector<Joint *> &joints, const std::vector<ContactUse> &contacts,
                      size_t slot_count) {
    for (size_t i = 0; i < robot_count; i++) {
        robot_rows[i].condense();
        if (!joints.empty() || !contacts.empty()) {
            robot_rows[i].robot->show_next_velocities();
        }
    }
    rows.clear();
    joint_rows.clear();
    contact_rows.clear();
    std::vector<Joint *> plain;
    std::copy_if(joints.begin(), joints.end(), std::back_inserter(plain),
                 [](const Joint *joint) { return !robot_of(*joint->a, *joint->b); });
    if (!plain.empty()) {
        add_plain_joints(plain, slot_count);
    }
    for (size_t i = 0; i < robot_count; i++) {
        add_robot(robot_rows[i], joints, contacts);
    }
    rows.start_block();
    for (const ContactUse &use : contacts) {
        if (!robot_of(*use.first, *use.second)) {
            rows.make_room();
            add_contact(use);
        }
    }
}

bool Mechanism::revise(const Slot *velocities) {
    bool has_changed = false;
    for (size_t i = 0; i < robot_count; i++) {
        has_changed |= robot_rows[i].revise(velocities);
    }
    return has_changed;
}

void Mechanism::finish(const Slot *pushes, const Slot *rebounds) {
    if (robot_count > 0) {
        rows.load_links();
    }
    for (size_t i = 0; i < robot_count; i++) {
        robot_rows[i].finish(has_pushed ? pushes : nullptr, rebounds);
        Robot &robot = *robot_rows[i].robot;
        robot.finish_solve(seconds);
        if (robot.definition.integrator == INTEGRATOR_RUNGE_KUTTA) {
            runge_kutta.complete(robot_rows[i], seconds);
        }
    }
}

void Mechanism::store(double weight) {
    for (size_t i = 0; i < robot_count; i++) {
        robot_rows[i].store(rows);
    }
    for (const ContactRows &contact : contact_rows) {
        store_impulses(*contact.use, contact.material, impulses_of(contact));
    }
    for (size_t i = 0; i < joint_rows.size();) {
        Joint &joint = *joint_rows[i].joint;
        JointState &state = joint.state;
        std::fill(std::begin(state.impulses), std::end(state.impulses), 0.0F);
        Vector linear{};
        Vector angular{};
        for (; i < joint_rows.size() && joint_rows[i].joint == &joint; i++) {
            const Direction &direction = joint_rows[i].direction;
            double impulse = rows.rows[joint_rows[i].row].impulse;
            state.impulses[joint_rows[i].place] = saturate(impulse);
            linear += direction.linear * impulse;
            angular += is_zero(direction.linear) ? direction.angular_b * impulse : Vector{};
        }
        state.pull = saturate(linear);
        state.force = saturate(widen(state.force) + linear * (weight / seconds));
        state.torque = saturate(widen(state.torque) + angular * (weight / seconds));
        const float *driven = state.impulses + MOTOR_PLACE;
        double effort =
            state.motor.mode == MOTOR_ROTATION ? length(Vector{driven[0], driven[1], driven[2]}) : driven[0];
        state.effort = saturate(state.effort + effort / seconds * weight);
        joint.breaking = length(linear) > joint.definition.break_force * seconds ||
                         length(angular) > joint.definition.break_torque * seconds;
    }
}

double Mechanism::position_error(const Row &row, const Slot *velocities) const {
    return row.error + (row.target - rows.change_in_rate(row, velocities)) * seconds;
}

bool Mechanism::needs_push(const Slot *velocities) const {
    return std::any_of(rows.rows.begin(), rows.rows.end(), [&](const Row &row) {
        return row.role != RowRole::EFFORT && is_wrong(row, position_error(row, velocities));
    });
}

void Mechanism::begin_push(const Slot *velocities) {
    has_pushed = true;
    velocity_rows = rows.rows;
    rows.restart();
    for (Row &row : rows.rows) {
        double error = position_error(row, velocities);
        bool is_corrected = is_wrong(row, error);
        if (row.role == RowRole::EFFORT) {
            row.low = row.high = 0;
        }
        double longest = row.role == RowRole::BARRIER ? PUSH_SPEED * seconds : LONGEST_JOINT_PUSH;
        row.target = is_corrected ? std::clamp(error * PUSH_SHARE, -longest, longest) : error;
        row.low = row.low < 0 ? -UNLIMITED : 0;
        row.high = row.high > 0 ? UNLIMITED : 0;
        row.impulse = 0;
        // A taut chain would take an enormous push to shorten, and that would throw it into a zigzag.
        row.softness += is_corrected ? std::fabs(row.target) * row.swing / LONGEST_SWING : 0;
        row.friction_bound = {};
    }
}

void Mechanism::end_push() {
    rows.rows.swap(velocity_rows);
    rows.restart();
}

} // namespace physics
