// Robots: trees of links in joint coordinates, whose joints cannot come apart. Links are bodies and their
// joints are joints, for every call of physics.h and joint.h that does not say otherwise.
#pragma once

#include "sim/physics/joint.h"

#define ROBOT_MAX_LINKS 1024

typedef enum LinkJointType {
    LINK_FIXED,
    LINK_REVOLUTE, // continuous if its limits are free
    LINK_PRISMATIC,
} LinkJointType;

typedef struct PhysicsLink {
    uint32_t body_id;
    PhysicsBody body; // `motion` is ignored. It may have no collider and no mass

    // The rest is ignored for the base.
    int parent; // the index of an earlier link
    uint32_t joint_id;
    LinkJointType type;
    Pose origin; // of this link's frame in its parent's, at position zero
    Vec3 axis;   // unit, in this link's frame
    JointLimits limits;
    float damping, friction;            // SI
    float effort_limit, velocity_limit; // of its motor; 0 for none
    int mimic;                          // the index of the link whose joint this one follows, or -1
    float mimic_multiplier, mimic_offset;
} PhysicsLink;

// A fixed joint with no limits that mimics nothing, on a body with the defaults.
PhysicsLink physics_link_defaults(void);

typedef struct PhysicsRobot {
    const PhysicsLink *links; // the base first; body ids ascend, and so do joint ids
    size_t link_count;
    bool fixed_base;
    bool self_collision; // between links that are not parent and child, fixed joints aside
} PhysicsRobot;

// With every motor off, and every joint at zero or where it mimics zero. `pose` is the base's.
void physics_add_robot(PhysicsWorld *world, const PhysicsRobot *robot, Pose pose);
// Removes all of its links and joints, and other joints that hold them.
void physics_remove_robot(PhysicsWorld *world, uint32_t base_id);
// For a robot's joint. Joints that mimic it follow.
void physics_set_joint(PhysicsWorld *world, uint32_t joint, float position, float velocity);
