// Joints between two bodies (a robot's links too), or a body and the world, and the motors in them.
#pragma once

#include "sim/physics/physics.h"

typedef enum JointType {
    JOINT_FIXED,
    JOINT_BALL,
    JOINT_HINGE,    // turns about the frames' X
    JOINT_SLIDER,   // moves along the frames' X
    JOINT_SPRING,   // pulls or pushes along the line between the frames' origins
    JOINT_DISTANCE, // keeps the length of that line within its limits
    JOINT_6DOF,
    JOINT_WHEEL, // spins about its X; steers about frame_a's Z, and rides along that on its spring
    JOINT_GEAR,  // keeps the positions of two other joints in a ratio
} JointType;

// Free if low > high, locked if they are equal. Either may be infinite.
typedef struct JointLimits {
    float low, high;
} JointLimits;

// The joint is at position zero when its two frames coincide. For a spring or a distance joint, the
// position is the length less `length`.
typedef struct PhysicsJoint {
    JointType type;
    uint32_t a, b;         // different bodies; 0 is the world
    Pose frame_a, frame_b; // each in its body's own frame
    float length;          // spring, distance: the length at rest
    // Of the position; a rope is {-length, 0} and a rod {0, 0}. A ball's `high` is the half angle of the
    // cone that b's X stays in, about a's. A wheel's are of its suspension, as its spring is.
    JointLimits limits;
    JointLimits twist_limits; // ball: about its X, within half a turn either way
    // Toward position zero, in N/m and N s/m, or N m/rad and N m s/rad. Not for a fixed, 6dof or gear joint.
    float stiffness, damping;
    float friction; // the force or torque that a hinge, slider, ball or wheel resists moving with
    // 6dof: along frame_a's X, Y and Z, then about them. If none of the last three is locked and both Y and Z
    // are limited, they are a twist and a swing within an ellipse; otherwise they are Euler angles. Its
    // position and motor are those of the first axis that is not locked.
    JointLimits axis_limits[6];
    float axis_stiffness[6], axis_damping[6];
    // gear: the second of these hinges, sliders or wheels moves `ratio` times as far as the first. `a` is a
    // body of the first and `b` of the second, and none of their bodies is a robot's link. It breaks when
    // either does, and goes when either is removed.
    uint32_t geared[2];
    float ratio;
    float break_force, break_torque; // passing either in a substep breaks it; infinity for never
    bool collide_connected;
    Softness softness; // of what it locks
} PhysicsJoint;

// Identity frames and unbreakable. Limits are free, but a distance joint's and a 6dof's are locked.
PhysicsJoint physics_joint_defaults(JointType type);

// The part of a 6dof joint's limits about its X, Y or Z (0 to 2) that it can keep to.
JointLimits physics_kept_limits(const PhysicsJoint *joint, int axis);

// These wake the bodies. Not for a robot's own joints.
void physics_add_joint(PhysicsWorld *world, uint32_t id, const PhysicsJoint *joint);
void physics_remove_joint(PhysicsWorld *world, uint32_t id);
// Keeps its state. Its type, bodies, frames, geared joints and `collide_connected` have to be the same.
void physics_replace_joint(PhysicsWorld *world, uint32_t id, const PhysicsJoint *joint);

typedef struct JointTuning {
    JointLimits limits;
    float stiffness, damping, friction;
    float armature; // for a robot's joint
} JointTuning;

// Changes the definition of any joint, and wakes its bodies. Like physics_replace_body, this is not saved: a
// world that is loaded is first given the new values.
void physics_tune_joint(PhysicsWorld *world, uint32_t id, const JointTuning *tuning);

typedef enum MotorMode {
    MOTOR_OFF,
    MOTOR_POSITION, // effort = kp * (target - position) + kd * (target_velocity - velocity) + feed_forward
    MOTOR_VELOCITY, // effort = kd * (target - velocity) + feed_forward
    MOTOR_EFFORT,   // effort = target
    MOTOR_ROTATION, // as MOTOR_POSITION, toward `rotation`. It is for a ball, which takes no other
} MotorMode;

// Gains are in SI units, and are solved implicitly, so any are stable. With kp and kd both 0 the motor is
// an ideal servo: it uses whatever effort it takes, up to `max_force`.
typedef struct Motor {
    MotorMode mode;
    float target;
    float max_force; // may be infinite. A robot joint's effort limit caps it too
    float kp, kd;
    float target_velocity, feed_forward;
    Quat rotation;  // of `b` from where the frames coincide, about a's own axes; zeroed in other modes
    float steering; // the angle that a wheel is held at, in any mode
} Motor;

// For any joint but a fixed one or a gear, or a robot's revolute or prismatic joint or a part of
// another; others ignore it. Holds until replaced, and wakes the bodies if it differs from the last.
void physics_set_motor(PhysicsWorld *world, uint32_t joint, Motor motor);

typedef struct PhysicsJointState {
    float position,
        velocity; // unwrapped. A ball's is the angle between the X axes; a fixed joint's or a gear's is 0
    float effort; // the motor's mean over the last tick
    Motor motor;
    bool broken;        // it stays in the world, holding nothing, until it is removed
    Vec3 force, torque; // that `a` applies to `b`: means over the last tick, in the world, about b's anchor
} PhysicsJointState;

PhysicsJointState physics_joint_state(const PhysicsWorld *world, uint32_t id);

typedef struct PhysicsBodyChange {
    uint32_t id;
    PhysicsBodyState state;
} PhysicsBodyChange;

typedef struct PhysicsJointChange {
    uint32_t id;
    PhysicsJointState state;
} PhysicsJointChange;

typedef struct PhysicsChanges {
    const PhysicsBodyChange *bodies;
    size_t body_count;
    const PhysicsJointChange *joints;
    size_t joint_count;
} PhysicsChanges;

// Steps as physics_step does, but hands the joints of the awake bodies to `show`, and not to
// physics_take_changes. Any of the pool's threads may call it, each for other joints. A step that halts shows
// none.
typedef void PhysicsJointShow(void *context, const PhysicsJointChange *change);
void physics_step_showing(PhysicsWorld *world, PhysicsJointShow *show, void *context);

// The bodies that were added or edited, moved, slept or woke since the last call, and the joints that changed
// or belong to those bodies. They come with their states, in no order, and without those since removed. Valid
// until the next call or step. Not part of the state.
PhysicsChanges physics_take_changes(PhysicsWorld *world);
