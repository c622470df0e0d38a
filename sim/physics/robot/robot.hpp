// A robot: an articulation whose links are a world's bodies, with its tendons and actuators.
//
// Its positions and speeds are the state, in doubles. The bodies' poses and velocities are copies, for the
// rest of the world to collide with and to show.
#pragma once

#include <optional>

#include "sim/physics/dynamics/joint.hpp"
#include "sim/physics/robot/mass_factor.hpp"
#include "sim/physics/robot/tendon.hpp"

namespace physics {

// A spring of stiffness k adds this share of h² k to the inertia that it moves in a substep h. That keeps it
// stable however stiff it is, and takes no energy from it.
constexpr double SPRING_INERTIA = 1.0 / 3;

// What the first of the Runge-Kutta method's stages counts for. See solver/runge_kutta.hpp.
constexpr double FIRST_STAGE_WEIGHT = 1.0 / 6;

// Where a joint that mimics another remembers the impulse of that.
constexpr int MIMIC_PLACE = PLACES_PER_AXIS + LOW_LIMIT;

// Like `saturate`, for state that is kept in doubles.
inline double keep_finite(double value) {
    return std::fabs(value) <= 1e30 ? value : saturate(value);
}

inline double clamp_to(double value, const JointLimits &range) {
    return range.low <= range.high ? std::clamp<double>(value, range.low, range.high) : value;
}

struct LinkState {
    LinkAcceleration acceleration{};
    Vector angles{};              // yaw, pitch and roll, unwrapped, if its joint has parts
    float friction_impulses[6]{}; // if its joint has more than one dof
};

// How readily something gives way to an impulse, along a line and about one: the mean over all directions.
struct InverseMass {
    double linear, angular;
};

// Goes with the segment of the same index.
struct Link {
    LinkState state;
    PhysicsLink definition{}; // of its body, only the mass and the gravity scale are kept
    Body *body = nullptr;     // null where the next link's body has several joints
    Joint *joint = nullptr;   // null for the base
    Joint *parts[JOINT_PARTS] = {};
    bool has_parts = false;
    int cluster = 0;            // the first of the links that fixed joints hold it to
    int parent_cluster = 0;     // that of the body which this cluster hangs from
    std::vector<int> actuators; // on its joint, if that has one dof
    InverseMass inverse_mass{};

    // During a tick: the impulses through its joint, and its velocities at the start.
    Screw load;                              // about the anchor
    double motor_impulses[JOINT_PARTS] = {}; // by part; a joint of one dof has the first
    Vector start_velocity{}, start_spin{};
};

struct ActuatorState {
    float control = 0;
    double activation = 0;
    float force = 0, impulse = 0;
};

struct Actuator {
    ActuatorState state;
    PhysicsActuator definition{};
    int dof = -1, position = 0; // of its joint, if that has one dof

    // During a substep. What is implicit in its force is left to the solver, if `resistance` is positive:
    // row_force - resistance * (the change in its velocity), within `row_range`.
    Quantity length;
    Screw thrust{}; // for each newton, of one that pushes on a link and so has no Jacobian
    double resistance = 0, row_force = 0;
    JointLimits row_range{};
    bool is_steady = false; // its `force` holds through the stages of the Runge-Kutta method
    double force = 0, start_activation = 0, tick_impulse = 0;
};

// A link whose joint moves. Most ask nothing of the solver in most substeps, which this shows quickly.
struct MovingJoint {
    int link, position;
    double quiet_low,
        quiet_high; // it is quiet between these, unless its motor is on. There may be no such place
    JointState *state;
};

struct Coupling {
    float impulse = 0; // state
    PhysicsCoupling definition{};
};

// What a floating robot's momentum and centre of mass have to be when a substep ends.
struct Balance {
    Vector center; // from the origin that the substep began with
    Vector origin;
    Vector momentum, angular_momentum; // about the centre
};

struct Robot {
    // State, with that of the links, tendons, couplings and actuators.
    Numbers positions, speeds;

    Articulation tree;
    std::vector<Link> links;
    std::vector<Tendon> tendons;
    std::vector<Coupling> couplings;
    std::vector<Actuator> actuators;
    PhysicsRobot definition{}; // without its lists
    std::vector<MovingJoint> moving_joints;
    std::vector<int> sprung_links;
    Body *leader = nullptr; // the first body that can move; it stands for the robot in islands
    double total_mass = 0, extent = 0;
    bool is_adrift = false;      // it floats, and no tendon ties it to the world
    bool keeps_momentum = false; // always, and not only while nothing outside acts on it
    bool has_parts = false, has_actuator_ranges = false;
    Hash definition_hash = 0, hash = 0;
    bool is_hashed = true;

    // These follow from the state.
    Posture posture;
    std::vector<Screw> twists;

    // During a substep.
    MassFactor factor;
    Numbers diagonal; // what implicit forces add to the mass matrix
    Numbers efforts, actuator_efforts, changes;
    Numbers next_speeds; // free at first, then solved
    Numbers shift;       // how far each dof moves beyond what `next_speeds` take it; may be empty
    std::vector<Screw> applied, bias; // see Articulation::find_bias
    std::vector<Screw> impulses;      // on each link, from contacts and other joints
    std::vector<Screw> scratch;
    Quantity measured;
    Screw late_change{}; // see momentum.cpp
    std::optional<Balance> balance;
    Numbers held_efforts;          // empty but in the later stages of the Runge-Kutta method
    double stage_weight = 1;       // the share of the substep that the present forces act for
    bool has_motors = false;       // some may be on
    bool has_steady_loads = false; // `applied` holds through those stages
    bool is_in_tick = false, is_activating = false;

    Body &base() const {
        return *links[0].body;
    }

    size_t dof_count() const {
        return tree.dofs.size();
    }

    bool is_in_later_stage() const {
        return !held_efforts.empty();
    }

    template <typename Visit> void visit_joints(const Visit &visit) const {
        for (size_t i = 1; i < links.size(); i++) {
            visit(*links[i].joint);
            for (int part = 0; part < JOINT_PARTS && links[i].has_parts; part++) {
                if (links[i].parts[part]) {
                    visit(*links[i].parts[part]);
                }
            }
        }
    }

    // Whether its motor has a say.
    bool is_driven(const Joint &joint) const {
        const Link &link = links[joint.link];
        return joint.part >= 0 || (tree.segments[joint.link].dof_count == 1 && link.definition.mimic < 0);
    }

    // Of a force at a body's centre of mass, and a torque.
    Screw wrench_on(const Body &body, const Vector &force, const Vector &torque) const {
        return wrench_at(body.center - posture.origin, force, torque);
    }

    // robot.cpp
    // After a change to a definition.
    void weigh();
    bool keeps_apart(const Body &a, const Body &b) const;
    // These two are of the robot at rest, and set the scale of a soft response.
    const InverseMass &inverse_mass_of_link(int link);
    double inverse_mass_of_dof(int dof);
    void measure_tendons_at_rest();
    // From the base body's state.
    void take_base_pose();
    void take_base_velocity();
    // Brings `posture` and `twists` up to date.
    void derive();
    // To the bodies' states. The base's pose is shown apart, since it stays as it was given until it moves.
    void show_base_pose() const;
    void show_poses() const;
    void show_velocities(const std::vector<Screw> &shown) const;
    void show_next_velocities();
    void apply_impulse(const Body &body, const Vector &linear, const Vector &angular);

    // definition_hash.cpp
    void derive_definition_hash();

    // coordinates.cpp
    void measure_joint(const Joint &joint, Quantity &quantity) const;
    void set_joint(const Joint &joint, double position, double velocity);
    void follow_mimicked(int leader_link);
    void follow_angles();

    // actuators.cpp
    // Fills in its `length`, from its tendon's if it has one, and returns its velocity.
    double measure_actuator(Actuator &actuator) const;
    void apply_actuators(double seconds);

    // forces.cpp
    // Finds `next_speeds` and `factor` from each body's `kick`, force and torque, and the robot's own forces.
    void accelerate(double seconds);
    void limit_speeds(Numbers &limited) const;

    // momentum.cpp
    void add_base_twist(const Screw &twist, Numbers &changed) const;
    Screw drift_of_base(double seconds) const;

    // advance.cpp
    // Once `next_speeds` are solved.
    void finish_solve(double seconds);
    // Takes on `next_speeds`, and moves.
    void advance(double seconds);
    // Turns what the substeps summed into state.
    void finish_tick(double seconds);
    void stop();

private:
    Numbers dof_inverse_masses; // empty until they are needed

    void find_inverse_masses();
    void add_joint_loads(double seconds);
};

// The effort of a motor in effort mode, or the most that another may give.
double most_effort(const Joint &joint);
// The drag on a link, about its centre of mass.
Screw fluid_drag(const Fluid &fluid, const Segment &segment, const Posture::Frame &frame, const Screw &twist);

// There is none unless the robot has to keep its momentum through this substep.
std::optional<Balance> foresee_balance(Robot &robot, double seconds);
// Moves the base, and changes its speeds, to meet it. `posture` has to be up to date.
void restore_balance(Robot &robot, const Balance &balance);

ReachResult reach_goals(const Robot &robot, const ReachGoal *goals, size_t goal_count, Numbers &positions);

// What a step leaves in a link's joints goes with the robot, which hashes it far faster than each joint
// could.
template <typename Archive, typename Part> void transfer_joint_results(Archive &archive, Part &link) {
    JointState &state = link.joint->state;
    archive(state.force, state.torque);
    if (link.definition.type != LINK_FIXED) {
        float *impulses = state.impulses;
        archive(state.effort, impulses[LOW_LIMIT], impulses[HIGH_LIMIT], impulses[MIMIC_PLACE],
                impulses[MOTOR_PLACE], impulses[FRICTION_PLACE]);
    }
    for (int i = 0; i < JOINT_PARTS && link.has_parts; i++) {
        if (link.parts[i]) {
            JointState &part = link.parts[i]->state;
            archive(part.force, part.torque, part.effort, part.impulses[MOTOR_PLACE]);
        }
    }
}

template <typename Archive, typename Whole> void transfer_robot(Archive &archive, Whole &robot) {
    for (auto *numbers : {&robot.positions, &robot.speeds}) {
        for (auto &number : *numbers) {
            archive(number);
        }
    }
    for (auto &link : robot.links) {
        if (link.joint) {
            transfer_joint_results(archive, link);
        }
        if (link.body) {
            archive(link.state.acceleration.linear, link.state.acceleration.angular);
        }
        if (link.definition.type >= LINK_BALL) {
            archive(link.state.angles, link.state.friction_impulses);
        }
    }
    for (auto &tendon : robot.tendons) {
        auto &state = tendon.state;
        archive(state.reference_length, state.spring_length, state.inverse_mass);
        archive(state.limit_impulses, state.friction_impulse, state.spring_impulse);
    }
    for (auto &coupling : robot.couplings) {
        archive(coupling.impulse);
    }
    for (auto &actuator : robot.actuators) {
        auto &state = actuator.state;
        archive(state.control, state.activation, state.force, state.impulse);
    }
}

} // namespace physics
