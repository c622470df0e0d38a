// Short ways to put a robot together in a test.
#pragma once

#include "sim/math/random.h"
#include "sim/physics/kinematics.h"
#include "tests/unit/support/rig.h"

#define DRAFT_MAX_LINKS 320

typedef struct Draft {
    PhysicsLink links[DRAFT_MAX_LINKS];
    int count;
    PhysicsRobot robot; // all but its links and `fixed_base`
} Draft;

static const Vec3 X = {1, 0, 0};
static const Vec3 Y = {0, 1, 0};
static const Vec3 Z = {0, 0, 1};

Draft with_base(PhysicsBody body);
PhysicsLink *add_link(Draft *draft, int parent, LinkJointType type, Pose origin, Vec3 axis, PhysicsBody body);
// For all but the last of a body's joints.
PhysicsLink *add_bodiless_link(Draft *draft, int parent, LinkJointType type, Pose origin, Vec3 axis);
// Link i has joint i, if these are the rig's first. Takes over the colliders, and returns the base.
uint32_t build(Rig *rig, Draft *draft, bool fixed_base, Pose pose);

PhysicsBody box(float x, float y, float z, float mass);
// These two have no collider.
PhysicsBody lopsided(Random *random, float mass);
PhysicsBody bob(float mass, Vec3 center);

Draft seven_joint_arm(void);
// A mass on a fixed base, that slides along Z.
Draft slider(float mass);

// Without sleep, and with one substep a tick.
Rig rig_at_step(double seconds, float gravity);
float position_of(const Rig *rig, uint32_t joint);
double kinetic_energy(const Rig *rig, const Draft *draft);
