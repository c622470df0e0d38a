// A joint as a scene, a command or a robot's link describes it.
//
//     JointDefinition hinge = joint_defaults(JOINT_HINGE);
//     hinge.b = (Reference){"door"};
//     hinge.physics.limits = (JointLimits){0, 1.5F};
#pragma once

#include "sim/definitions/common.h"
#include "sim/physics/kinematics.h"

// No stiffness, damping, friction or gain may be larger.
#define LARGEST_STRENGTH 1e15
// Half a turn, as people round it: the most twist or steering.
#define LARGEST_ANGLE 3.15

// The groups of fields that a type of joint may take. The others must stay at their defaults.
typedef enum JointOption {
    JOINT_TAKES_CONE = 1 << 0,     // limits, as [0, half angle], twist_limits, and a motor's rotation
    JOINT_TAKES_TRAVEL = 1 << 1,   // limits
    JOINT_TAKES_SIX_AXES = 1 << 2, // those for each axis
    JOINT_TAKES_MOTOR = 1 << 3,    // so it has a position to drive
    JOINT_TAKES_FRICTION = 1 << 4,
    JOINT_TAKES_SPAN = 1 << 5,     // anchor_b and length: it joins two points, and its bodies collide
    JOINT_TAKES_ROPE = 1 << 6,     // without limits it is a rod, or a rope
    JOINT_TAKES_SPRING = 1 << 7,   // stiffness and damping
    JOINT_TAKES_STEERING = 1 << 8, // up, and its motor's steering
    JOINT_TAKES_GEARING = 1 << 9,  // two joints and a ratio, in place of bodies and frames
} JointOption;

typedef struct JointKind {
    const char *name;
    unsigned options; // of JointOption; its keys in a document follow from them
    Vec3 usual_axis;
    const char *help;
} JointKind;

enum {
    JOINT_TYPE_COUNT = JOINT_GEAR + 1
};

// The table of joints, by JointType.
extern const JointKind joint_kinds[JOINT_TYPE_COUNT];

// The joints that a robot's link can have.
typedef enum UrdfJointType {
    URDF_FIXED,
    URDF_REVOLUTE,
    URDF_CONTINUOUS,
    URDF_PRISMATIC,
    URDF_SPHERICAL,
    URDF_FLOATING,
} UrdfJointType;

// By UrdfJointType. Ends with NULL.
extern const char *const link_joint_names[];

typedef struct Mimic {
    const char *joint; // NULL for none
    float multiplier, offset;
} Mimic;

typedef struct JointDefinition {
    const char *name;     // NULL: the world names it "joint_ID"
    Reference a, b;       // none is the world
    PhysicsJoint physics; // its type, limits, springs and strength; its `a` and `b` are not used
    Motor motor;          // at the start
    bool rope;
    const char *geared[2]; // a gear's joints; `physics.geared` is not used

    // It is placed by `physics.frame_a` and `frame_b` if `has_frames`, or else by these, which are in the
    // world as it is added. An anchor that it lacks is a body's position, and a length that it lacks is as it
    // is then.
    Vec3 anchor, anchor_b, axis;
    Vec3 up; // a wheel's; the part of it that is at right angles to `axis` counts
    bool has_frames, has_anchor, has_anchor_b, has_length;
    bool along_axis; // a spring that slides along `axis`, and does not join two points

    // Only for a link's joint, whose `anchor` and `axis` are in the link's frame. The axis may be of any
    // length.
    UrdfJointType link_type;
    Pose origin;                    // of the link, in its parent's frame
    float max_effort, max_velocity; // 0 for no limit
    Mimic mimic;
    float reference, spring_position, armature, limit_margin; // see PhysicsLink
    Softness limit_softness, friction_softness;
    JointLimits actuator_range;
    int part;       // 1 + the JointPart of the ball or free joint before it that it shows, or 0
    bool has_start; // otherwise it starts at rest
    float start[7]; // its positions, as physics/kinematics.h has them

    const Source *source;
} JointDefinition;

JointDefinition joint_defaults(JointType type);
JointDefinition link_joint_defaults(UrdfJointType type);
// Whether every value is usable, and is one that its type takes.
bool joint_definition_check(const JointDefinition *joint, Error *error);
bool link_joint_check(const JointDefinition *joint, Error *error);
// Whether its `up` is clear of its axis.
bool wheel_has_up(const JointDefinition *wheel);

// Each is {1, -1} for none, or in order and in range.
bool limits_check(const char *what, JointLimits limits, Error *error);
bool softness_check(const Softness *softness, Error *error);

// How many coordinates a link's joint has.
RobotCoordinates link_joint_size(const JointDefinition *joint);

// The fields of a JointTuning, for a command that changes some.
typedef enum TuningKey {
    TUNE_LIMITS = 1 << 0,
    TUNE_STIFFNESS = 1 << 1,
    TUNE_DAMPING = 1 << 2,
    TUNE_FRICTION = 1 << 3,
    TUNE_ARMATURE = 1 << 4,
    // These are of a PhysicsJoint, and not for a robot's joint.
    TUNE_BREAK_FORCE = 1 << 5,
    TUNE_BREAK_TORQUE = 1 << 6,
    TUNE_TWIST_LIMITS = 1 << 7,
    TUNE_LENGTH = 1 << 8,
    TUNE_RATIO = 1 << 9,
    TUNE_LINEAR_LIMITS = 1 << 10,
    TUNE_ANGULAR_LIMITS = 1 << 11,
    TUNE_LINEAR_STIFFNESS = 1 << 12,
    TUNE_ANGULAR_STIFFNESS = 1 << 13,
    TUNE_LINEAR_DAMPING = 1 << 14,
    TUNE_ANGULAR_DAMPING = 1 << 15,
} TuningKey;

JointTuning tuning_merge(JointTuning tuning, const JointTuning *change, unsigned keys);
// A continuous joint that is given limits becomes a revolute one.
JointDefinition joint_tuned(const JointDefinition *joint, const JointTuning *change, unsigned keys);
// Takes the values of the keys from TUNE_BREAK_FORCE on.
void joint_physics_merge(PhysicsJoint *joint, const PhysicsJoint *change, unsigned keys);

// The same joint, placed by its frames in its two bodies, which are at these poses.
JointDefinition joint_with_frames(const JointDefinition *joint, Pose a, Pose b);
// What the physics is given, but for the bodies.
PhysicsJoint joint_physics(const JointDefinition *joint, bool is_link);

// An ideal servo with no limit to its force.
Motor motor_with_target(MotorMode mode, float target);
bool motor_check(Motor motor, Error *error);
const char *motor_mode_name(MotorMode mode);
