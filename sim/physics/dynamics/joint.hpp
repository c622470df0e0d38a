// Joints between bodies, and the part of a robot's joints that they share.
#pragma once

#include "sim/physics/dynamics/body.hpp"

namespace physics {

// Three offsets, three angles, and the ellipse that bounds two of them.
constexpr int MOST_AXES = 7;

// Each row of a joint remembers its impulse in a place of its own.
enum ImpulsePlace {
    LOW_LIMIT,
    HIGH_LIMIT,
    SPRING,
    PLACES_PER_AXIS,
    // A ball drives three axes, and has as many of each of these. A wheel's second motor steers.
    MOTOR_PLACE = MOST_AXES * PLACES_PER_AXIS,
    STEERING_PLACE,
    FRICTION_PLACE = MOTOR_PLACE + 3,
    IMPULSE_PLACES = FRICTION_PLACE + 3,
};

struct JointState {
    Motor motor{};
    // The unwrapped angles. A ball's last two are the direction of its lean. A gear's are the positions of
    // its joints, and then the offset between them.
    double coordinates[3] = {};
    float impulses[IMPULSE_PLACES] = {};
    Vec3 pull{}; // the last substep's linear impulse on `b`, in the world
    // Means over the tick: the motor's, and all that acts on `b`, in the world and about its anchor.
    float effort = 0;
    Vec3 force{}, torque{};
    bool broken = false;
};

// A way that two bodies can move: rate = linear . (vb - va) + angular_b . wb - angular_a . wa.
struct Direction {
    Vector linear, angular_a, angular_b;

    double rate(const Body &a, const Body &b) const {
        return dot(linear, b.velocity() - a.velocity()) + dot(angular_b, b.spin()) - dot(angular_a, a.spin());
    }
};

inline Direction along(const Vector &unit, const Vector &arm_a, const Vector &arm_b) {
    return {unit, cross(arm_a, unit), cross(arm_b, unit)};
}

inline Direction about(const Vector &axis) {
    return {{}, axis, axis};
}

// One coordinate of a joint, and what acts on it.
struct Axis {
    Direction direction;
    double position;
    double curvature; // the acceleration of `position` if the velocities stayed as they are
    JointLimits limits;
    float stiffness, damping;
};

struct Axes {
    Axis items[MOST_AXES];
    int count = 0;
    int driven = -1;       // the one that the state shows
    int drive_count = 1;   // how many the motor and friction act on, from that one
    int steered = -1;      // a wheel's
    double turn_errors[3]; // how far a ball is from its motor's rotation, along each that is driven
};

// The whole turns that bring an angle nearest to `near` are added to it.
inline double unwrap(double angle, double near) {
    return angle + 2 * PI * std::round((near - angle) / (2 * PI));
}

// Of a 6dof joint; see PhysicsJoint::axis_limits.
bool swings_and_twists(const PhysicsJoint &joint);
bool has_oval(const PhysicsJoint &joint);

struct Coordinate {
    double position, velocity;
};

// When a joint is solved in the lanes, and not exactly. See world/joint_sets.cpp.
enum class LaneUse : uint8_t {
    NEVER,
    IN_A_CROWD,
    ALWAYS,
};

struct Joint {
    JointState state;
    uint32_t id = 0;
    Body *a = nullptr, *b = nullptr;
    Robot *robot = nullptr;  // if it is one of a robot's own
    int link = 0, part = -1; // its link's index there, and the JointPart that it shows, if any
    uint64_t tick = 0;       // the last that it took part in
    bool breaking = false, changed = false;
    LaneUse lane_use = LaneUse::NEVER;
    uint8_t lane_kind = 0; // set with that; see solver/joint_lanes.hpp
    Hash definition_hash = 0, hash = 0;
    float effort_limit = 0, velocity_limit = 0;
    PhysicsJoint definition{};
    Transform frame_a{}, frame_b{}; // the definition's; not for a robot's own
    const Joint *geared[2] = {};

    Body &other(const Body &body) const {
        return a == &body ? *b : *a;
    }

    // These ask for its state and ends, and for what else is read when it is loaded into a lane, or shown.
    void fetch_state() const {
        prefetch_between(this, &effort_limit, Access::READ);
    }

    void fetch_definition() const {
        prefetch_between(&state.pull, &definition.axis_limits, Access::READ);
    }

    void fetch_frames() const {
        prefetch(&definition.type);
        prefetch(&frame_a.basis.axis[0]);
        prefetch(&frame_b.basis.axis[0]);
    }

    // Whether a ball has a spring, friction or a motor.
    bool turns_with_effort() const {
        return definition.stiffness > 0 || definition.damping > 0 || definition.friction > 0 ||
               state.motor.mode == MOTOR_ROTATION;
    }

    // Whether a ball needs no axis but its cone's.
    bool only_swings() const {
        return definition.twist_limits.low > definition.twist_limits.high && !turns_with_effort();
    }

    // Not for a robot's own, or a gear.
    Axes measure() const;
    // Leaves the offsets that are locked blank, which saves most of the work.
    Axes measure_freedoms() const;
    // The axis that the state shows; zero if there is none.
    Coordinate measure_driven() const;
    // The driven axis of one of a gear's joints.
    Axis measure_geared(int index) const;
    // Keeps the angles unwrapped, after the bodies have moved for `seconds` or been placed.
    void follow_angles(double seconds);
    void derive_frames();
    void derive_definition_hash();
};

// For a walk over bodies that reads their joints, so that it can ask for those of one that is soon to come.
template <typename Visit>
void visit_joints_ahead(const std::vector<Body *> &bodies, size_t place, const Visit &visit) {
    constexpr size_t AHEAD = 2;
    if (place + 2 * AHEAD < bodies.size()) {
        __builtin_prefetch(bodies[place + 2 * AHEAD]->joints.data());
        for (const Joint *joint : bodies[place + AHEAD]->joints) {
            visit(*joint);
        }
    }
}

} // namespace physics
