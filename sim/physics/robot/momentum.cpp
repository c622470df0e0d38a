// Keeps a floating robot's momentum, and its centre of mass on its line, to rounding.
//
// In joint coordinates, momentum depends on the posture as well as the speeds, so a step of any finite length
// lets it drift. But what it has to be is known: what it was, plus the impulses from outside. After each move
// the base is shifted, and its speeds are changed, to match.
//
// Part of the base's free change is only there to offset the coming change of posture: its "drift". The robot
// travels with half of that, and the other half, `late_change`, comes with the correction. That keeps the
// step symmetric in time, so it neither gains energy nor loses it.
//
// MuJoCo's integrators are corrected only while nothing outside acts on the robot, which is when a drift
// lasts and shows. Otherwise they go as MuJoCo's do.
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

// About the posture's origin.
Screw total_applied(const Robot &robot) {
    Screw total;
    for (size_t i = 0; i < robot.applied.size(); i++) {
        total += wrench_at(robot.posture.frames[i].center, robot.applied[i].linear, robot.applied[i].angular);
    }
    return total;
}

Screw momentum_at(Robot &robot, const Numbers &speeds) {
    robot.tree.find_twists(robot.posture, speeds, robot.scratch);
    robot.tree.find_momenta(robot.posture, robot.scratch);
    return sum(robot.scratch);
}

// What its links do to each other sums to nothing, but for rounding.
bool is_left_alone(const Robot &robot) {
    if (std::any_of(robot.applied.begin(), robot.applied.end(),
                    [](const Screw &wrench) { return dot(wrench, wrench) > 0; })) {
        return false;
    }
    double within = 0;
    for (const Screw &impulse : robot.impulses) {
        within += dot(impulse, impulse);
    }
    Screw total = sum(robot.impulses);
    return dot(total, total) <= 1e-10 * within;
}

} // namespace

void Robot::add_base_twist(const Screw &twist, Numbers &changed) const {
    put(&changed[0], vector_at(&changed[0]) + twist.linear);
    put(&changed[3],
        vector_at(&changed[3]) + transpose_times(matrix_of(posture.frames[0].axes), twist.angular));
}

Screw Robot::drift_of_base(double seconds) const {
    return posture.total_inertia().twist_of((bias[0] + total_applied(*this)) * -seconds);
}

std::optional<Balance> foresee_balance(Robot &robot, double seconds) {
    if (!robot.keeps_momentum && !(robot.is_adrift && is_left_alone(robot))) {
        return std::nullopt;
    }
    Inertia whole = robot.posture.total_inertia();
    Screw momentum = momentum_at(robot, robot.speeds) + total_applied(robot) * seconds + sum(robot.impulses);
    Vector moved = momentum.linear * seconds;
    if (!robot.shift.empty()) {
        moved += momentum_at(robot, robot.shift).linear;
    }
    return Balance{whole.center() + moved / whole.mass, robot.posture.origin, momentum.linear,
                   torque_about(momentum, whole.center())};
}

void restore_balance(Robot &robot, const Balance &balance) {
    Posture &posture = robot.posture;
    Inertia whole = posture.total_inertia();
    posture.origin = balance.origin + (balance.center - whole.center());
    put(&robot.positions[0], posture.origin);

    Screw wanted = wrench_at(whole.center(), balance.momentum, balance.angular_momentum);
    robot.add_base_twist(whole.twist_of(wanted - momentum_at(robot, robot.speeds)), robot.speeds);
    robot.limit_speeds(robot.speeds);
}

} // namespace physics
