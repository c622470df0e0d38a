// A robot as a scene or a command describes it: a tree of links.
//
// Parents come before their children, and the first link is the base. A link has no pose, velocity or motion
// of its own. Without a shape it collides with nothing, and without a mass it has none.
#pragma once

#include "sim/definitions/body.h"
#include "sim/definitions/joint.h"

typedef struct LinkDefinition {
    BodyDefinition body;
    const char *parent_name; // only while it is being read
    int parent;              // the index of an earlier link
    JointDefinition joint;   // from link_joint_defaults; the base has none
    float start_position;
} LinkDefinition;

typedef struct RobotDefinition {
    const char *name;
    bool fixed, self_collision;
    Pose pose;
    Vec3 velocity, angular_velocity; // of a floating base
    List tags;                       // of const char *: given to every link
    List links;                      // of LinkDefinition
    const Source *source;
} RobotDefinition;

extern const RobotDefinition robot_defaults;

// Whether every value is usable, and the links make a tree.
bool robot_definition_check(const RobotDefinition *robot, Error *error);
