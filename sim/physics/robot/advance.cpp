// The end of a robot's substep, and of its tick.
#include <utility>

#include "sim/physics/robot/part_body.hpp"

namespace physics {
namespace {

// Leaves it in `robot.changes`. Returns whether it is in range.
bool find_travel(Robot &robot, double seconds) {
    bool is_in_range = true;
    for (size_t dof = 0; dof < robot.changes.size(); dof++) {
        robot.changes[dof] = robot.next_speeds[dof] * seconds + (robot.shift.empty() ? 0 : robot.shift[dof]);
        is_in_range &= std::fabs(robot.changes[dof]) <= PHYSICS_RANGE;
    }
    return is_in_range;
}

void finish_joints(Link &link, double rate) {
    Vec3 force = saturate(link.load.linear * rate);
    Vec3 torque = saturate(link.load.angular * rate);
    link.load = {};
    auto finish = [&](JointState &state, double motor_impulse) {
        state.force = force;
        state.torque = torque;
        state.effort = saturate(motor_impulse * rate);
    };
    finish(link.joint->state, link.has_parts ? 0 : std::exchange(link.motor_impulses[0], 0));
    for (int part = 0; part < JOINT_PARTS && link.has_parts; part++) {
        if (link.parts[part]) {
            finish(link.parts[part]->state, std::exchange(link.motor_impulses[part], 0));
        }
    }
}

} // namespace

// What passes through a joint is what the links beyond it gain in momentum, less what they get from outside.
void Robot::add_joint_loads(double seconds) {
    for (size_t dof = 0; dof < changes.size(); dof++) {
        changes[dof] = next_speeds[dof] - speeds[dof];
    }
    if (keeps_momentum) {
        add_base_twist(late_change, changes);
    }
    std::vector<Screw> &gains = scratch;
    tree.find_twists(posture, changes, gains);
    tree.find_momenta(posture, gains);
    for (size_t i = 0; i < gains.size(); i++) {
        gains[i] -= impulses[i];
    }
    tree.sum_subtrees(gains);
    for (size_t i = 1; i < gains.size(); i++) {
        Screw load = gains[i] + bias[i] * seconds;
        links[i].load += {torque_about(load, posture.frames[i].anchor), load.linear};
    }
}

void Robot::finish_solve(double seconds) {
    add_joint_loads(seconds);
    balance = foresee_balance(*this, seconds);
}

void Robot::advance(double seconds) {
    if (find_travel(*this, seconds) && (!balance || length(balance->center) <= PHYSICS_RANGE)) {
        speeds = next_speeds;
        limit_speeds(speeds);
        tree.advance(positions, changes);
        tree.place(positions, posture);
        if (balance) {
            restore_balance(*this, *balance);
        }
        follow_angles();
        show_base_pose();
        show_poses();
    } else {
        // It stays where it is, moving fast enough to halt the world.
        std::fill(speeds.begin(), speeds.end(), keep_finite(UNLIMITED));
        tree.place(positions, posture);
    }
    tree.find_twists(posture, speeds, twists);
    show_velocities(twists);
}

void Robot::finish_tick(double seconds) {
    is_in_tick = false;
    double rate = 1 / seconds;
    for (size_t i = 0; i < links.size(); i++) {
        Link &link = links[i];
        if (link.body) {
            Vector velocity = velocity_at(twists[i], posture.frames[i].center);
            link.state.acceleration = {saturate((velocity - link.start_velocity) * rate),
                                       saturate((twists[i].angular - link.start_spin) * rate)};
        }
        if (link.joint && !is_part_body(link)) {
            finish_joints(link, rate);
        }
    }
    for (Actuator &actuator : actuators) {
        actuator.state.force = saturate(std::exchange(actuator.tick_impulse, 0) * rate);
    }
}

void Robot::stop() {
    std::fill(speeds.begin(), speeds.end(), 0.0);
    tree.find_twists(posture, speeds, twists);
    for (Link &link : links) {
        link.state.acceleration = {};
    }
}

} // namespace physics
