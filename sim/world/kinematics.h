// A world's robot, as the calls of physics/kinematics.h need it. They change nothing.
#pragma once

#include "sim/physics/kinematics.h"
#include "sim/world/world.h"

// One for each of the physics' links: the base, and then each joint that is no part of another.
typedef struct RobotSegment {
    const Joint *joint; // NULL for the base
    const Body *body;   // NULL unless the joint is its last
    RobotCoordinates first, size;
} RobotSegment;

// Valid until the world changes.
typedef struct RobotLayout {
    const PhysicsWorld *physics;
    const Body *base;
    RobotCoordinates size;
    ARRAY(RobotSegment) segments;
    World *restarted; // stands in for a posed world, whose physics has no robots
} RobotLayout;

// The robot of that name; or if that is NULL, the one that has `link`; or if that is too, the world's only
// one. Free the layout even if this fails.
bool robot_layout_find(const World *world, const char *robot, const char *link, RobotLayout *layout,
                       Error *error);
void robot_layout_free(RobotLayout *layout);

// These give an index in `segments`, or -1. A name may leave out the robot's prefix.
int robot_layout_link(const RobotLayout *layout, const char *name, Error *error);
int robot_layout_joint(const RobotLayout *layout, const char *name, Error *error);
