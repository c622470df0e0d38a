// Named groups of bodies, robots and joints, and copies of them.
//
// A copy of a one-body template is a body of the copy's name. A copy of a group has "name/part". While a
// world runs, the command {"op": "place", "template": "crate", "position": [0, 0, 3]} adds one.
#pragma once

#include "sim/definitions/robot.h"
#include "sim/definitions/scene.h"

typedef struct Template {
    const char *name;
    bool is_group;
    List bodies, robots, joints; // of their definitions
} Template;

// NULL, with an error that suggests a name, if there is none.
const Template *template_find(const Scene *scene, const char *name, Error *error);

// The definitions that copies add up to. Empty when zeroed.
typedef struct Copies {
    ARRAY(BodyDefinition) bodies;
    ARRAY(RobotDefinition) robots;
    ARRAY(JointDefinition) joints;
} Copies;

typedef struct Copy {
    const char *name;
    Pose pose;     // of the template's origin
    Vec3 velocity; // added to that of each moving body
} Copy;

// What the new definitions point to lives in `arena`.
void template_copy(const Template *template, Copy copy, Arena *arena, Copies *copies);
void copies_free(Copies *copies);
