// Meets many demands on single dofs without rows, in time that grows with the dofs.
//
// A demand's impulse is a falling function of its dof's speed, in straight pieces: flat at a bound, and steep
// between them. On any one piece it is a constant and a term on the mass matrix's diagonal, so it can be
// "condensed" into the robot's factor at no cost. What is left is to find the pieces, by solving again and
// again:
//
// - First by guessing from the last substep, and moving each wrong guess to the next piece (a primal-dual
// active
//   set method). The first guess is mostly right.
// - That may never settle. Then by a primal-dual interior point method, which takes a few dozen solves
// however
//   many demands there are (Nocedal and Wright, "Numerical Optimization", 16.6).
#pragma once

#include "sim/physics/solver/robot_demands.hpp"

namespace physics {

class CondensedDemands {
public:
    // `inertia` is at least what any of the robot's joints moves.
    void begin(RobotDemands &listed, const Numbers &last_speeds, double inertia);
    // Adds to the diagonal, and to the impulses that change `free_speeds`.
    void condense(const Numbers &free_speeds, Numbers &diagonal, Numbers &impulses) const;
    // Sets each demand's `impulse` from the speeds that were found. Returns whether to solve again.
    bool revise(const Numbers &speeds);

private:
    // The impulse is `constant` + `inertia` * (`rate` - the speed).
    struct Piece {
        double constant, inertia, rate;
    };

    // One bound, for the interior point method: how far the impulse is from it, and by how much the demand's
    // rate is missed for its sake. At the solution, one of the two is zero.
    struct Bound {
        double room, miss;
    };

    struct Item {
        RobotDemand *listed;
        int dof;
        double softness;
        Piece piece;
        double inside; // the interior point's impulse
        Bound bounds[2];
    };

    std::vector<Item> items;
    std::vector<std::pair<Item *, Item *>> groups; // of one dof each
    Numbers guesses;                               // for each group, a speed on its pieces
    double whole_inertia = 0;
    double barrier = 0; // what each bound's room times its miss is aimed at
    int solves = 0;

    void guess(size_t group, double speed);
    bool revise_guess(size_t group, double speed);
    void start_inside();
    void aim_inside(double share);
    bool step_inside();
};

} // namespace physics
