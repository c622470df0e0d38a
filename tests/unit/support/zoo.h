// A zoo is a seeded physics world with every kind of body, joint and robot, which is edited at random as it
// runs.
#pragma once

#include "sim/math/random.h"
#include "tests/unit/support/rig.h"

enum {
    ZOO_SOLIDS = 8,
    ZOO_LINKS = 5,     // in each robot
    ZOO_ACTUATORS = 3, // likewise
    ZOO_MOST_IDS = 1280,
};

typedef struct ZooBody {
    bool exists;
    PhysicsLink link; // a plain body uses `link.body` alone
    int link_index;   // or -1
    bool fixed_base;
    PhysicsActuator actuators[ZOO_ACTUATORS]; // of a robot's base
} ZooBody;

// A world, with the definitions that it takes to rebuild it.
typedef struct Zoo {
    PhysicsWorld *world;
    Random random;
    ZooBody bodies[ZOO_MOST_IDS];
    PhysicsJoint joints[ZOO_MOST_IDS];
    enum {
        NO_JOINT,
        PLAIN_JOINT,
        ROBOT_JOINT
    } joint_kinds[ZOO_MOST_IDS];
    uint32_t last_body, last_joint;
} Zoo;

// All zoos share their colliders. These two are the set-up and the tear-down of a cmocka group.
int zoo_make_colliders(void **state);
int zoo_free_colliders(void **state);
extern Collider *zoo_solids[ZOO_SOLIDS];

Zoo *zoo_create(uint64_t seed, PhysicsSettings settings, int bodies);
// A zoo with the same definitions and the same edits to come, but no state.
Zoo *zoo_rebuild(const Zoo *original);
// The same with the original's state, by way of a checkpoint.
Zoo *zoo_restore(const Zoo *original);
// Accepts NULL.
void zoo_destroy(Zoo *zoo);

// Makes one random edit.
void zoo_edit(Zoo *zoo);
// Now and then makes some edits, and then steps.
void zoo_step(Zoo *zoo);
