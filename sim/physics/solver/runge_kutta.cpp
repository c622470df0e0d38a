#include "sim/physics/solver/runge_kutta.hpp"

namespace physics {
namespace {

struct LaterStage {
    double share; // of the substep, along the last stage's course
    double weight;
};

constexpr LaterStage LATER_STAGES[] = {{0.5, 1.0 / 3}, {0.5, 1.0 / 3}, {1, 1.0 / 6}};
constexpr int MOST_PASSES = 10;

void add_scaled(Numbers &sum, const Numbers &added, double weight) {
    for (size_t i = 0; i < sum.size(); i++) {
        sum[i] += added[i] * weight;
    }
}

} // namespace

void RungeKutta::Course::resize(const Robot &robot) {
    travel.assign(robot.dof_count(), 0);
    speeds.assign(robot.dof_count(), 0);
    activations.assign(robot.actuators.size(), 0);
}

void RungeKutta::Course::add(const Course &other, double weight) {
    add_scaled(travel, other.travel, weight);
    add_scaled(speeds, other.speeds, weight);
    add_scaled(activations, other.activations, weight);
}

void RungeKutta::begin(const RobotRows &first) {
    positions = robot->positions;
    speeds = robot->speeds;
    pushes = robot->shift;
    activations.resize(robot->actuators.size());
    for (size_t i = 0; i < activations.size(); i++) {
        activations[i] = robot->actuators[i].start_activation;
    }
    latest.resize(*robot);
    mean.resize(*robot);
    first.find_held_efforts(robot->held_efforts);
}

void RungeKutta::read_stage() {
    for (size_t dof = 0; dof < speeds.size(); dof++) {
        latest.travel[dof] = robot->speeds[dof] * seconds;
        latest.speeds[dof] = robot->next_speeds[dof] - robot->speeds[dof];
    }
    for (size_t i = 0; i < activations.size(); i++) {
        const Actuator &actuator = robot->actuators[i];
        latest.activations[i] = actuator.state.activation - actuator.start_activation;
    }
}

void RungeKutta::enter_stage(double share) {
    for (size_t dof = 0; dof < speeds.size(); dof++) {
        robot->changes[dof] = latest.travel[dof] * share;
        robot->speeds[dof] = speeds[dof] + latest.speeds[dof] * share;
    }
    for (size_t i = 0; i < activations.size(); i++) {
        robot->actuators[i].state.activation = activations[i] + latest.activations[i] * share;
    }
    robot->positions = positions;
    robot->tree.advance(robot->positions, robot->changes);
    robot->derive();
}

void RungeKutta::solve_stage() {
    own.begin(*robot, seconds);
    if (own.is_idle()) {
        return;
    }
    do {
        slots.assign(robot->leader->slot + (robot->dof_count() + SLOT_SIZE - 1) / SLOT_SIZE, {});
        own.condense();
        rows.clear();
        rows.start_block();
        own.add_rows(rows);
        rows.warm_start(slots.data());
        for (int pass = 0; pass < MOST_PASSES && rows.solve(slots.data()); pass++) {
        }
    } while (own.revise(slots.data()));
    own.store(rows);
    own.finish(nullptr, nullptr);
}

void RungeKutta::end() {
    robot->held_efforts.clear();
    robot->positions = positions;
    robot->speeds = speeds;
    robot->shift = pushes;
    robot->shift.resize(speeds.size());
    for (size_t dof = 0; dof < speeds.size(); dof++) {
        robot->next_speeds[dof] = speeds[dof] + mean.speeds[dof];
        robot->shift[dof] += mean.travel[dof] - robot->next_speeds[dof] * seconds;
    }
    for (size_t i = 0; i < activations.size(); i++) {
        Actuator &actuator = robot->actuators[i];
        actuator.state.activation = keep_finite(activations[i] + mean.activations[i]);
    }
}

void RungeKutta::complete(const RobotRows &first, double substep) {
    robot = first.robot;
    seconds = substep;
    begin(first);
    read_stage();
    mean.add(latest, FIRST_STAGE_WEIGHT);
    for (const LaterStage &stage : LATER_STAGES) {
        enter_stage(stage.share);
        robot->stage_weight = stage.weight;
        solve_stage();
        read_stage();
        mean.add(latest, stage.weight);
    }
    end();
}

} // namespace physics
