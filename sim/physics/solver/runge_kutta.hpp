// The classical Runge-Kutta method for one robot. With x its positions, speeds and activations,
//
//   k1 = f(x),  k2 = f(x + h k1 / 2),  k3 = f(x + h k2 / 2),  k4 = f(x + h k3)
//   x' = x + h (k1 + 2 k2 + 2 k3 + k4) / 6
//
// The island's solve is the first stage. The others take the robot alone: they find its forces and its soft
// responses again, and hold the efforts that contacts, motors and all that is rigid gave in the first.
#pragma once

#include "sim/physics/solver/robot_rows.hpp"

namespace physics {

class RungeKutta {
public:
    // Turns the `next_speeds` and `shift` of the first stage into those of the whole substep.
    void complete(const RobotRows &first, double substep);

private:
    struct Course {
        Numbers travel, speeds, activations; // changes, over a whole substep
    };

    Robot *robot = nullptr;
    double seconds = 0;
    Numbers positions, speeds, activations; // as the substep began
    std::vector<Actuator *> activated;
    Numbers pushes;
    Course latest, mean;

    RobotRows own;
    Rows rows;
    std::vector<Slot> slots;

    void begin(const RobotRows &first);
    void read_stage(double weight);
    void enter_stage(double share);
    void solve_stage();
    void end();
};

} // namespace physics
