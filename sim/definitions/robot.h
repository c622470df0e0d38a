// A robot as a scene or a command describes it: a tree of links.
//
// Parents come before their children, and the first link is the base. A link has no pose, velocity or motion
// of its own. Without a shape it collides with nothing, and without a mass it has none.
#pragma once

#include "sim/definitions/body.h"
#include "sim/definitions/joint.h"
#include "sim/definitions/rig.h"

typedef struct LinkDefinition {
    BodyDefinition body;
    const char *parent_name; // only while it is being read
    int parent;              // the index of an earlier link
    JointDefinition joint;   // from link_joint_defaults; the base has none
    List further_joints;     // of JointDefinition: they act after `joint`, in turn, and have its `origin`
    Pose base_pose;          // only while it is being read
} LinkDefinition;

typedef struct RobotDefinition {
    const char *name;
    bool fixed, self_collision;
    Pose pose;
    Vec3 velocity, angular_velocity; // of a floating base
    List tags;                       // of const char *: given to every link that has none
    List links;                      // of LinkDefinition
    List loops; // of JointDefinition: further joints between its links, named without the prefix
    RigDefinition rig;
    const Source *source;
} RobotDefinition;

extern const RobotDefinition robot_defaults;

// Its `joint`, and then the further ones.
size_t link_joint_count(const LinkDefinition *link);
const JointDefinition *link_joint(const LinkDefinition *link, size_t index);

// Whether every value is usable, and the links make a tree.
bool robot_definition_check(const RobotDefinition *robot, Error *error);
