#include "sim/physics/solver/runge_kutta.hpp"

namespace physics {
namespace {

struct LaterStage {
    double share; // of the substep, along the last stage's course
    double weight;
};

constexpr LaterStage LATER_STAGES[] = {{0.5, 1.0 / 3}, {0.5, 1.0 / 3}, {1, 1.0 / 6}};
constexpr int MOST_PASSES = 10;

} // namespace

void RungeKutta::begin(const RobotRows &first) {
    positions = robot->positions;
    speeds = robot->speeds;
    pushes = robot->shift;
    activated.clear();
    activations.clear();
    for (Actuator &actuator : robot->actuators) {
        if (actuator.definition.dynamics != DYNAMICS_NONE) {
            activated.push_back(&actuator);
            activations.push_back(actuator.start_activation);
        }
    }
    for (Course *course : {&latest, &mean}) {
        course->travel.resize(speeds.size());
        course->speeds.resize(speeds.size());
        course->activations.resize(activated.size());
    }
    for (Numbers *sums : {&mean.travel, &mean.speeds, &mean.activations}) {
        std::fill(sums->begin(), sums->end(), 0.0);
    }
    first.find_held_efforts(robot->held_efforts);
}

void RungeKutta::read_stage(double weight) {
    for (size_t dof = 0, count = speeds.size(); dof < count; dof++) {
        double travel = robot->speeds[dof] * seconds;
        double gain = robot->next_speeds[dof] - robot->speeds[dof];
        latest.travel[dof] = travel;
        latest.speeds[dof] = gain;
        mean.travel[dof] += travel * weight;
        mean.speeds[dof] += gain * weight;
    }
    for (size_t i = 0; i < activated.size(); i++) {
        latest.activations[i] = activated[i]->state.activation - activated[i]->start_activation;
        mean.activations[i] += latest.activations[i] * weight;
    }
}

void RungeKutta::enter_stage(double share) {
    for (size_t dof = 0; dof < speeds.size(); dof++) {
        robot->changes[dof] = latest.travel[dof] * share;
        robot->speeds[dof] = speeds[dof] + latest.speeds[dof] * share;
    }
    for (size_t i = 0; i < activations.size(); i++) {
        activated[i]->state.activation = activations[i] + latest.activations[i] * share;
    }
    robot->positions = positions;
    robot->tree.advance(robot->positions, robot->changes);
    robot->tree.place(robot->positions, robot->posture);
    if (!robot->has_steady_loads) {
        robot->tree.find_twists(robot->posture, robot->speeds, robot->twists);
    }
}

void RungeKutta::solve_stage() {
    if (!own.begin_stage(*robot, seconds)) {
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
        activated[i]->state.activation = keep_finite(activations[i] + mean.activations[i]);
    }
}

void RungeKutta::complete(const RobotRows &first, double substep) {
    robot = first.robot;
    seconds = substep;
    begin(first);
    read_stage(FIRST_STAGE_WEIGHT);
    for (const LaterStage &stage : LATER_STAGES) {
        enter_stage(stage.share);
        robot->stage_weight = stage.weight;
        solve_stage();
        read_stage(stage.weight);
    }
    end();
}

} // namespace physics
