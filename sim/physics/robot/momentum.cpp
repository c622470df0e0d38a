// Keeps a floating robot's momentum, and its centre of mass on its line, to rounding.
//
// In joint coordinates, momentum depends on the posture as well as the speeds, so a step of any finite length
// lets it drift. But what it has to be is known: what it was, plus the impulses from outside. After each move
// the base is shifted, and its speeds are changed, to match.
//
// Part of the base's free change is only there to offset the coming change of posture: its "drift". The robot
// travels with half of that, and the other half, `late_change`, comes with the correction. That keeps the
// step symmetric in time, so it neither gains energy nor loses it.
#include "sim/physics/robot/robot.hpp"

namespace physics {
namespace {

Screw sum(const std::vector<Screw> &wrenches) {
    Screw total{};
    for (const Screw &wrench : wrenches) {
        total += wrench;
    }
    return total;
}

} // namespace

void Robot::add_base_twist(const Screw &twist, Numbers &changed) const {
    if (keeps_momentum) {
        put(&changed[0], vector_at(&changed[0]) + twist.linear);
        put(&changed[3],
            vector_at(&changed[3]) + transpose_times(posture.frames[0].pose.basis, twist.angular));
    }
}

Screw Robot::drift_of_base(double seconds) const {
    return posture.total_inertia().twist_of((bias[0] + sum(applied)) * -seconds);
}

Balance foresee_balance(Robot &robot, double seconds) {
    Inertia whole = robot.posture.total_inertia();
    Screw momentum =
        robot.posture.momentum(robot.twists) + sum(robot.applied) * seconds + sum(robot.impulses);
    Vector moved = momentum.linear * seconds;
    if (!robot.shift.empty()) {
        robot.tree.find_twists(robot.posture, robot.shift, robot.scratch);
        moved += robot.posture.momentum(robot.scratch).linear;
    }
    return {whole.center() + moved / whole.mass, robot.posture.origin, momentum.linear,
            torque_about(momentum, whole.center())};
}

void restore_balance(Robot &robot, const Balance &balance) {
    Posture &posture = robot.posture;
    Inertia whole = posture.total_inertia();
    posture.origin = balance.origin + (balance.center - whole.center());
    put(&robot.positions[0], posture.origin);

    robot.tree.find_twists(posture, robot.speeds, robot.twists);
    Screw wanted = wrench_at(whole.center(), balance.momentum, balance.angular_momentum);
    robot.add_base_twist(whole.twist_of(wanted - posture.momentum(robot.twists)), robot.speeds);
    robot.limit_speeds(robot.speeds);
}

} // namespace physics
