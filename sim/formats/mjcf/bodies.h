// The <worldbody> sections.
#pragma once

#include "sim/formats/mjcf/model.h"

// Fills in the model's bodies, joints, cameras and lights. What has no name gets one from MuJoCo's id for it.
void mjcf_read_bodies(MjcfModel *model);

// The joint's entry on the diagonal of the mass matrix, with every joint at its reference.
double mjcf_joint_inertia(const MjcfModel *model, const MjcfJoint *joint);
