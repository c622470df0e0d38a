// Joints and robots.
#pragma once

#include <BulletDynamics/Featherstone/btMultiBody.h>
#include <memory>

#include "sim/physics/dynamics/body.hpp"

namespace physics {

// Each row of a joint remembers its impulse in a place of its own.
enum ImpulsePlace {
    LOW_LIMIT,
    HIGH_LIMIT,
    SPRING,
    PLACES_PER_AXIS,
    MOTOR_PLACE = 6 * PLACES_PER_AXIS,
    FRICTION_PLACE,
    IMPULSE_PLACES,
};

struct JointState {
    Motor motor{};
    // The unwrapped angles; for a robot's joint, its position first.
    double coordinates[3] = {};
    float speed = 0; // of a robot's joint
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
    Axis items[6];
    int count = 0;
    int driven = -1; // the one that the motor moves and the state shows
};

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
    Robot *robot = nullptr; // if it is one of a robot's own, whose link is `b`
    uint64_t tick = 0;      // the last that it took part in
    bool breaking = false, changed = false;
    LaneUse lane_use = LaneUse::NEVER;
    Hash definition_hash = 0, hash = 0;
    float effort_limit = 0, velocity_limit = 0;
    PhysicsJoint definition{};
    Transform frame_a{}, frame_b{}; // the definition's; not for a robot's own

    Body &other(const Body &body) const {
        return a == &body ? *b : *a;
    }

    // Not for a robot's own.
    Axes measure() const;
    // Leaves the offsets that are locked blank, which saves most of the work.
    Axes measure_freedoms() const;
    // The axis that the state shows; zero if there is none.
    Coordinate measure_driven() const;
    // Keeps the angles unwrapped, after the bodies have moved for `seconds` or been placed.
    void follow_angles(double seconds);
    void derive_frames();
    void derive_definition_hash();
};

struct Link {
    Body *body;
    Joint *joint; // null for the base
    int parent;
    LinkJointType type;
    Rotation origin_rotation;
    Vector origin, axis;
    int speed_index; // in the robot's speeds, or -1
    int mimic;
    double mimic_multiplier, mimic_offset;
    int cluster; // the first of the links that fixed joints hold it to
    // The body's, but never nothing where it moves on its own. The inertia is along its principal axes.
    double mass = 0;
    Vector inertia{};
};

// All that a robot's free motion in a substep, and its mass matrix, follow from.
struct DynamicsInputs {
    double seconds = 0;
    int rounds = 0;             // 0 until it is filled in
    std::vector<float> pose;    // the base's rotation, then the movable joints' positions
    std::vector<Vec3> loads;    // the force and the torque on each link that can move
    std::vector<double> speeds; // the robot's
    std::vector<Transform> link_poses;
};

// Its speeds are a floating base's angular and linear velocity, then those of its movable joints.
struct Robot {
    std::vector<Link> links;
    bool fixed_base, self_collision;
    int speed_count = 0;
    Body *leader = nullptr; // the first link that can move; it stands for the robot in islands

    // Holds nothing from one substep to the next.
    std::unique_ptr<btMultiBody> dynamics;
    double total_mass = 0, mass_scale = 1;
    // During a substep: L, by rows, where L L' is the inverse of the mass matrix; and how far each speed's
    // coordinate moves.
    std::vector<double> inverse_mass_factor, travel;
    // `inverse_mass_factor` and this change in the speeds were found for `precomputed_for`, and serve again
    // only if every bit of that recurs.
    std::vector<double> free_change;
    DynamicsInputs precomputed_for;

    Body &base() const {
        return *links[0].body;
    }

    void build_dynamics();
    // Derive the links' states from the base's and the joints'.
    void place_links();
    void derive_link_velocities();

    // Finds the effect of each link's `kick` and torque, and `inverse_mass_factor`, and changes no state.
    void precompute(double seconds);
    // Adds that effect.
    void accelerate(double seconds);
    void factor_inverse_mass();
    // Adds L' J to `row`, where J turns speeds into the rate of a link along `linear` and about `angular`.
    void add_link_row(int link, const Vector &linear, const Vector &angular, double *row) const;
    void add_speed_row(int speed_index, double weight, double *row) const;
    // Multiplies a solver's scaled change by L.
    void multiply_by_factor(std::vector<double> &change) const;
    void add_speeds(const std::vector<double> &change);
    void get_speeds(std::vector<double> &speeds) const;
};

} // namespace physics
