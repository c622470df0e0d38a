// A robot's bodies and joints together, and what the physics is given for them.
//
// Each part of a ball or free joint but its roll has a "part body" of the same name, just before the joint's
// link. It has no mass and no joint, and shows how far the parts up to its own have moved.
#pragma once

#include "sim/world/entity.h"

typedef struct RobotParts {
    const Body **links; // the base first
    size_t link_count;
    const Joint **joints; // those of each link in turn: only the base and part bodies have none
    size_t joint_count;
    PhysicsRobot physics;
} RobotParts;

// Fills in `physics`, in the arena. Fails if the joints make no tree, or the rig names what is not there.
bool robot_parts_resolve(RobotParts *parts, Arena *arena, Error *error);
