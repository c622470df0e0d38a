// Meets a robot's own demands, with as few rows as it can.
//
// Rows cost the cube of their number. So a limit that is far off gets none, unless the solution turns out to
// pass it; and where many demands on single dofs act, they are condensed (condensed.hpp). Either may call for
// the island to be solved again.
#pragma once

#include "sim/physics/solver/condensed.hpp"
#include "sim/physics/solver/few_responses.hpp"
#include "sim/physics/solver/rows.hpp"

namespace physics {

class RobotRows {
public:
    Robot *robot = nullptr;

    // Accelerates the robot. `is_alone` says that no contact or rigid joint acts on it.
    void begin(Robot &solved, double substep, bool is_alone);
    // Likewise, for a later stage of the Runge-Kutta method. Returns whether that needs rows; if not, it is
    // solved.
    bool begin_stage(Robot &solved, double substep);
    // Before each solve: brings its factor and its `next_speeds` up to date, and then adds its rows.
    void condense();
    void add_rows(Rows &rows);
    // After each. Returns whether it needs another.
    bool revise(const Slot *velocities);
    void store(const Rows &rows);
    // Leaves the robot ready to advance. Either may be null.
    void finish(const Slot *pushes, const Slot *rebounds);
    // Once it is solved: the efforts of all that acted on it through the solver, but its own responses.
    void find_held_efforts(Numbers &efforts) const;

private:
    RobotDemands demands;
    CondensedDemands condensed;
    FewResponses few_responses;
    double seconds = 0;
    bool is_condensed = false;
    Numbers free_speeds, solved_speeds, diagonal;

    bool is_damped_late = false;
    MassFactor damped_factor;
    Numbers damping;

    void choose_rows();
    bool takes_damping_late() const;
    void set_damping_aside();
    void apply_damping();
    bool add_passed_limits();
    void find_changes(const Slot *slots, Numbers &changes) const;
};

} // namespace physics
