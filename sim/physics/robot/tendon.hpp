// A tendon's path, length and Jacobian.
#pragma once

#include "sim/physics/callback.hpp"
#include "sim/physics/robot/articulation.hpp"

namespace physics {

struct TendonState {
    // These follow from where the robot was added, since a site may be in the world.
    double reference_length = 0, spring_length = 0;
    double inverse_mass = 0; // at rest
    float limit_impulses[2] = {}, friction_impulse = 0, spring_impulse = 0;
};

// The end of a straight stretch. The point is from the posture's origin.
struct Waypoint {
    int link;
    Vector point;
};

struct Stretch {
    Waypoint from, to;
    double length; // more than the distance, where it stands for an arc
    double share;  // that counts toward the tendon's length
};

struct Tendon {
    TendonState state;
    PhysicsTendon definition{}; // without its steps
    std::vector<TendonStep> steps;

    // During a substep.
    Quantity length;
    double resistance = 0; // see Actuator::resistance

    void visit_path(const Posture &posture, Callback<const Stretch &> visit) const;
    void measure(const Articulation &tree, const Numbers &positions, const Posture &posture,
                 Quantity &measured) const;
};

// Where a string from one point to another meets a sphere or a cylinder, and leaves it.
struct Wrap {
    Vector meets, leaves;
    double length;
};

// All is in the obstacle's frame, and `side` may be null. Returns false if the string runs straight.
bool wrap_round(const TendonStep &obstacle, const Vector &from, const Vector &to, const Vector *side,
                Wrap &wrap);

} // namespace physics
