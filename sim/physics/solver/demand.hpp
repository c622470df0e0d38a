// What each kind of constraint asks of one coordinate in a substep, whatever bodies that coordinate is of.
#pragma once

#include "sim/physics/robot/robot.hpp"

namespace physics {

enum class RowRole {
    EFFORT,  // acts on velocity alone
    LOCK,    // also holds a position
    BARRIER, // also keeps a position on one side
};

// Met when: the coordinate's rate + softness * impulse = `rate`, unless the impulse is at a bound.
struct Demand {
    double rate = 0, softness = 0;
    double low = -UNLIMITED, high = UNLIMITED;
    RowRole role = RowRole::EFFORT;
    double error = 0; // how far the position has to move, for a lock or a barrier
    // It follows from the state by an equation of motion, and not from where the substep has to end.
    bool is_response = false;
};

// In these, `offset` is how far the coordinate is above where it is held or stopped.
Demand lock_demand(double offset);
// `side` is 1 for a low limit, which pushes up, and -1 for a high one.
Demand barrier_demand(double offset, int side, double seconds);
Demand friction_demand(double friction, double seconds);
// A force of `force` - `resistance` * the rate that results.
Demand resisting_demand(double force, double resistance, double seconds);
Demand spring_demand(double offset, double stiffness, double damping, double inverse_mass, double seconds);
Demand motor_demand(const Joint &joint, double position, const JointLimits &limits, double seconds);
// An ideal servo, for a wheel that is steered at `angle`.
Demand steering_demand(const Joint &wheel, double angle, double seconds);

// A soft constraint's coordinate, as the substep began.
struct Strain {
    double offset, rate, inverse_mass;
};

Demand soft_demand(const Softness &softness, const Strain &strain, double seconds);
Demand soft_friction_demand(double friction, const Softness &response, const Strain &strain, double seconds);
// Across a gap, only a spring has a say, as far as it looks ahead; a response must not be asked.
Demand soft_barrier_demand(const Softness &softness, const Strain &strain, int side, double seconds);

// The rate along a direction before this substep's forces.
double start_rate(const Body &a, const Body &b, const Direction &direction);
// What a soft response between two bodies is scaled by.
InverseMass inverse_mass_between(const Body &a, const Body &b);
// A link counts as its whole robot.
double mass_of(const Body &body);

} // namespace physics
