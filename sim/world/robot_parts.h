// A robot's bodies and joints together, and what the physics is given for them.
#pragma once

#include "sim/world/entity.h"

typedef struct RobotParts {
    const Body **links; // the base first
    size_t link_count;
    const Joint **joints; // those of each link in turn: at least one for each link but the base
    size_t joint_count;
    PhysicsRobot physics;
} RobotParts;

// Fills in `physics`, in the arena. Fails if the joints make no tree, or the rig names what is not there.
bool robot_parts_resolve(RobotParts *parts, Arena *arena, Error *error);
