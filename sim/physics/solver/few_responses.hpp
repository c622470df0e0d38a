// Solves a robot that has only a few of its own soft responses to meet, for a fraction of what rows cost.
// Their give makes their matrix well conditioned, so projected Gauss-Seidel on it soon settles.
#pragma once

#include "sim/physics/solver/robot_demands.hpp"

namespace physics {

class FewResponses {
public:
    // Adds their effect to the robot's `next_speeds`. If they are too many or do not settle, it changes
    // nothing and returns false.
    bool solve(Robot &robot, const RobotDemands &demands);

private:
    static constexpr size_t MOST = 12;

    Numbers jacobians; // in scaled speeds, one after another
    double matrix[MOST][MOST] = {};
    double misses[MOST] = {}, impulses[MOST] = {};

    void build(const Robot &robot, const RobotDemands &demands);
    bool settle(const RobotDemands &demands);
};

} // namespace physics
