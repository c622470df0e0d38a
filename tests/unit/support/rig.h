// Short ways to set up and watch a physics world in a test.
#pragma once

#include "base/memory.h"
#include "sim/physics/query.h"
#include "sim/physics/robot.h"
#include "tests/unit/support/expect.h"

#define GRAVITY 9.81F
#define TICK (1.0F / 60)

typedef struct Rig {
    PhysicsWorld *world;
    uint32_t last_body, last_joint;
    int event_counts[PHYSICS_BREAK + 1];
} Rig;

// A scene's defaults.
PhysicsSettings rig_settings(void);
Rig rig_create(PhysicsSettings settings);
Rig rig_without_gravity(void);
// The ground is a plane, and body 1.
Rig rig_with_ground(void);

Pose pose_at(float x, float y, float z);
// Static if `mass` is 0.
PhysicsBody rig_body(const Collider *collider, float mass);
// Takes over the reference to the collider.
uint32_t rig_add(Rig *rig, PhysicsBody body, Pose pose);
uint32_t rig_add_box(Rig *rig, Vec3 size, float mass, Pose pose);
uint32_t rig_add_ball(Rig *rig, float radius, float mass, Pose pose);
// `frame` is in the world.
PhysicsJoint rig_joint(const Rig *rig, JointType type, uint32_t a, uint32_t b, Pose frame);
uint32_t rig_join(Rig *rig, PhysicsJoint joint);

// Counts the events.
void rig_run(Rig *rig, int ticks);
PhysicsBodyState rig_state(const Rig *rig, uint32_t body);
Vec3 rig_position(const Rig *rig, uint32_t body);
double rig_kinetic_energy(const Rig *rig, uint32_t body, const MassProperties *mass);
void rig_set_velocity(Rig *rig, uint32_t body, float x, float y, float z);

Collider *cube_hull(float side);
// A square grid of `cells` by `cells`, centred on the origin.
Collider *grid_mesh(int cells, float side, float (*height)(float x, float y));
// A ContactVisitor whose context is a Contact, which it replaces with any that is deeper.
void keep_deepest(void *context, const Contact *contact);
