// Lists what a robot's own limits, friction, motors, tendons and couplings ask of it in a substep.
#pragma once

#include "sim/physics/solver/demand.hpp"

namespace physics {

struct RobotDemand {
    Demand demand;
    uint32_t first_term, term_count; // its Jacobian
    float *memory;                   // of its last impulse
    double *total = nullptr;         // if it is reported, this gets its impulse times `total_scale`
    double total_scale = 1;

    // For RobotRows.
    bool is_row = true;
    uint32_t row = 0;
    double impulse = 0;
};

// The demands from `first` to `end`, which are all on the speed of one dof.
struct DofDemands {
    int dof;
    uint32_t first, end;
};

struct RobotDemands {
    std::vector<RobotDemand> items;
    std::vector<Term> terms;
    std::vector<DofDemands> by_dof;

    // After Robot::accelerate. What cannot act is left out, and forgets its impulse.
    void list(Robot &robot, double seconds);
};

} // namespace physics
