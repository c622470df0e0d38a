// A joint as a scene or a command describes it.
#pragma once

#include "sim/scene/scene_reader.h"

typedef enum JointType {
    JOINT_FIXED,
    JOINT_BALL,
    JOINT_HINGE,
    JOINT_SLIDER,
    JOINT_SPRING,
    JOINT_DISTANCE,
    JOINT_6DOF,
    // Only robots have these.
    JOINT_REVOLUTE,
    JOINT_CONTINUOUS,
    JOINT_PRISMATIC,
} JointType;

const char *joint_type_name(JointType type);
