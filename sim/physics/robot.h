// Robots: trees of links in joint coordinates, whose joints cannot come apart. Links are bodies and their
// joints are joints, for every call of physics.h and joint.h that does not say otherwise. See also tendon.h,
// actuator.h and kinematics.h.
#pragma once

#include "sim/physics/actuator.h"
#include "sim/physics/tendon.h"

#define ROBOT_MAX_LINKS 1024

typedef enum LinkJointType {
    LINK_FIXED,
    LINK_REVOLUTE, // continuous if its limits are free
    LINK_PRISMATIC,
    LINK_BALL, // its position is the angle that it has turned by, and `limits.high` the most
    LINK_FREE, // likewise, but without limits
} LinkJointType;

// The coordinates of a free joint: along the axes of its link's frame at rest, then Euler angles about Z, the
// new Y and the newer X. A ball has the last three.
typedef enum JointPart {
    PART_X,
    PART_Y,
    PART_Z,
    PART_YAW,
    PART_PITCH,
    PART_ROLL,
    JOINT_PARTS,
} JointPart;

// A link has one joint. A body with several is a run of links, one for each joint, of which only the last has
// a body: the first has the body's `origin`, and the others the identity. So a link without a body is the
// parent of the next link, and of no other.
typedef struct PhysicsLink {
    uint32_t body_id; // 0 for none; the base has one
    // `motion` is ignored. It may have no collider and no mass. MuJoCo's gravcomp is 1 - gravity_scale.
    PhysicsBody body;

    // The rest is ignored for the base.
    int parent; // the index of an earlier link
    uint32_t joint_id;
    LinkJointType type;
    Pose origin;     // of this link's frame in its parent's, at rest: with the joint at `reference`
    Vec3 axis;       // unit, in this link's frame
    Vec3 anchor;     // what a revolute or ball joint turns about, in this link's frame
    float reference; // for a revolute or prismatic joint, MuJoCo's ref
    JointLimits limits;
    float limit_margin; // a limit acts from this far inside
    Softness limit_softness;
    // In SI units, and for each direction of a ball or free joint, whose spring pulls toward rest.
    float stiffness, spring_position;
    float damping, friction;
    Softness friction_softness;         // with a response, it creeps under load as MuJoCo's frictionloss does
    float armature;                     // inertia that the joint adds, as of a geared rotor
    float effort_limit, velocity_limit; // of its motor; 0 for none
    JointLimits actuator_range;         // of all its actuators' effort together; free if low > high
    int mimic;                          // the index of the link whose joint this one follows, or -1
    float mimic_multiplier, mimic_offset;
    // For a ball or free joint: ids, or 0, of further joints that each show one coordinate. They can be read,
    // set and driven by motors, and are nothing else. The angles are unwrapped.
    uint32_t part_ids[JOINT_PARTS];
} PhysicsLink;

// A fixed joint with no limits that mimics nothing, on a body with the defaults.
PhysicsLink physics_link_defaults(void);

// All but the last are semi-implicit Euler, with implicit joint damping.
typedef enum RobotIntegrator {
    // Keeps momentum, and a tumbling robot's energy. Actuators and springs are stable at any gain.
    INTEGRATOR_CONSERVING,
    INTEGRATOR_EULER,         // as MuJoCo's Euler, and the fastest
    INTEGRATOR_IMPLICIT_FAST, // as MuJoCo's implicitfast: actuators' and tendons' damping is implicit too
    INTEGRATOR_RUNGE_KUTTA,   // as MuJoCo's RK4, but contacts are solved once a substep
} RobotIntegrator;

// Drags each link as a box of the same inertia, as in MuJoCo's simple model. Zeroed, there is none.
typedef struct Fluid {
    float density, viscosity;
    Vec3 wind;
} Fluid;

// The world copies all that this points to. Trees that share a tendon or a coupling are one robot, on a fixed
// base that stands for the world.
typedef struct PhysicsRobot {
    const PhysicsLink *links; // the base first; body ids ascend, and so do joint ids
    size_t link_count;
    bool fixed_base;
    bool self_collision;        // between bodies that are not parent and child, fixed joints aside
    bool base_meets_children;   // with self-collision, a fixed base does, as MuJoCo's world does
    bool parents_meet_children; // and so do all others
    const PhysicsTendon *tendons;
    size_t tendon_count;
    const PhysicsCoupling *couplings;
    size_t coupling_count;
    const PhysicsActuator *actuators;
    size_t actuator_count;
    RobotIntegrator integrator;
    Fluid fluid;
} PhysicsRobot;

// With every motor off, and every joint at rest or where it mimics rest. `pose` is the base's.
void physics_add_robot(PhysicsWorld *world, const PhysicsRobot *robot, Pose pose);
// Removes all of its links and joints, and other joints that hold them.
void physics_remove_robot(PhysicsWorld *world, uint32_t base_id);
// For a robot's revolute or prismatic joint, or a part of another. Joints that mimic it follow. For a whole
// ball or free joint, see physics_set_configuration.
void physics_set_joint(PhysicsWorld *world, uint32_t joint, float position, float velocity);

// Of a link's centre of mass and about it, in the world: the change in velocity over the last tick, for each
// second. An accelerometer reads this less gravity.
typedef struct LinkAcceleration {
    Vec3 linear, angular;
} LinkAcceleration;

LinkAcceleration physics_link_acceleration(const PhysicsWorld *world, uint32_t body);
