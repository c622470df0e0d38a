// Tendons, whose length follows from a robot's joints, and couplings, which tie joints or tendons together.
// They are part of a robot's definition (robot.h), and name its links and tendons by index.
#pragma once

#include "sim/physics/joint.h"

// In place of a link: what is fixed in the world.
#define LINK_WORLD (-1)

typedef enum TendonStepType {
    TENDON_JOINT,    // adds `factor` times the position of the link's revolute or prismatic joint
    TENDON_SITE,     // passes through a point of the link
    TENDON_SPHERE,   // between two sites: goes round it, if it is in the way
    TENDON_CYLINDER, // likewise; endless, along the pose's Z
    TENDON_PULLEY,   // starts a new branch, whose length counts divided by `factor`
} TendonStepType;

typedef struct TendonStep {
    TendonStepType type;
    int link;
    float factor;
    Pose pose; // of a site, sphere or cylinder, in the link's frame
    float radius;
    bool has_side;
    Vec3 side; // in the link's frame: a point outside the sphere or cylinder, on the side that it passes
} TendonStep;

// A fixed tendon is made of joints, and a spatial one of the rest.
typedef struct PhysicsTendon {
    const TendonStep *steps;
    size_t step_count;
    JointLimits limits; // of its length; free if low > high
    float limit_margin;
    Softness limit_softness;
    // The spring is slack between these lengths. If low > high, both are its length with every joint at its
    // `spring_position`.
    JointLimits spring_lengths;
    float stiffness, damping, friction;
    Softness friction_softness; // as a link's
} PhysicsTendon;

// Holds y - y0 = c[0] + c[1] (x - x0) + ... + c[4] (x - x0)^4, where y is the follower's position or length,
// x the leader's, and y0 and x0 are those with every joint at its `reference`. For a loop that is closed at a
// point or by a weld, add a JOINT_BALL or a JOINT_FIXED (joint.h), which may be soft too.
typedef struct PhysicsCoupling {
    bool of_tendons;      // or else of links with revolute or prismatic joints
    int follower, leader; // without a leader, -1, the follower is held at y0 + c[0]
    float coefficients[5];
    Softness softness;
} PhysicsCoupling;

typedef struct PhysicsTendonState {
    float length, velocity;
} PhysicsTendonState;

// `robot` is the id of its base, here and below.
PhysicsTendonState physics_tendon_state(const PhysicsWorld *world, uint32_t robot, size_t tendon);
// Visits the straight stretches of a spatial tendon, and a chord for each arc, in the world.
void physics_tendon_path(const PhysicsWorld *world, uint32_t robot, size_t tendon, LineVisitor *visit,
                         void *context);
// Changes the definition, as physics_tune_joint does. `armature` is ignored.
void physics_tune_tendon(PhysicsWorld *world, uint32_t robot, size_t tendon, const JointTuning *tuning);
