// A joint as a scene, a command or a robot's link describes it.
//
//     JointDefinition hinge = joint_defaults(JOINT_HINGE);
//     hinge.b = (Reference){"door"};
//     hinge.physics.limits = (JointLimits){0, 1.5F};
#pragma once

#include "sim/definitions/common.h"
#include "sim/physics/joint.h"

// The groups of fields that a type of joint may take. The others must stay at their defaults.
typedef enum JointOption {
    JOINT_TAKES_CONE = 1 << 0,     // limits, as [0, half angle]
    JOINT_TAKES_TRAVEL = 1 << 1,   // limits, stiffness and damping
    JOINT_TAKES_SIX_AXES = 1 << 2, // those for each axis
    JOINT_TAKES_MOTOR = 1 << 3,    // so it has a position to drive
    JOINT_TAKES_FRICTION = 1 << 4,
    JOINT_TAKES_SPAN = 1 << 5, // anchor_b and length: it joins two points, and its bodies collide
    JOINT_TAKES_ROPE = 1 << 6, // without limits it is a rod, or a rope
} JointOption;

typedef struct JointKind {
    const char *name;
    unsigned options; // of JointOption; its keys in a document follow from them
    Vec3 usual_axis;
    const char *help;
} JointKind;

enum {
    JOINT_TYPE_COUNT = JOINT_6DOF + 1
};

// The table of joints, by JointType.
extern const JointKind joint_kinds[JOINT_TYPE_COUNT];

// The joints that a robot's link can have.
typedef enum UrdfJointType {
    URDF_FIXED,
    URDF_REVOLUTE,
    URDF_CONTINUOUS,
    URDF_PRISMATIC,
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

    // It is placed by `physics.frame_a` and `frame_b` if `has_frames`, or else by these, which are in the
    // world as it is added. An anchor that it lacks is a body's position, and a length that it lacks is as it
    // is then.
    Vec3 anchor, anchor_b, axis;
    bool has_frames, has_anchor, has_anchor_b, has_length;
    bool along_axis; // a spring that slides along `axis`, and does not join two points

    // Only for a link's joint, whose `axis` is in the link's frame and may be of any length.
    UrdfJointType link_type;
    Pose origin;                    // of the link, in its parent's frame
    float max_effort, max_velocity; // 0 for no limit
    Mimic mimic;

    const Source *source;
} JointDefinition;

JointDefinition joint_defaults(JointType type);
JointDefinition link_joint_defaults(UrdfJointType type);
// Whether every value is usable, and is one that its type takes.
bool joint_definition_check(const JointDefinition *joint, Error *error);
bool link_joint_check(const JointDefinition *joint, Error *error);

// The same joint, placed by its frames in its two bodies, which are at these poses.
JointDefinition joint_with_frames(const JointDefinition *joint, Pose a, Pose b);
// What the physics is given, but for the bodies.
PhysicsJoint joint_physics(const JointDefinition *joint, bool is_link);

// An ideal servo with no limit to its force.
Motor motor_with_target(MotorMode mode, float target);
bool motor_check(Motor motor, Error *error);
const char *motor_mode_name(MotorMode mode);
