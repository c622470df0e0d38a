// The ways in which MJCF places a frame.
#pragma once

#include "sim/formats/mjcf/node.h"

// From `pos` and one of `quat`, `axisangle`, `euler`, `xyaxes` and `zaxis`.
Pose node_pose(const MjcfNode *node);
// From [w, x, y, z] of any length but zero.
Quat mjcf_quaternion(const MjcfNode *node, const double wxyz[4]);
// The shortest turn that takes Z to this vector.
Quat mjcf_turn_z_to(const MjcfNode *node, const double vector[3]);
Vec3 mjcf_direction(const MjcfNode *node, const double vector[3]);
// From the unit columns of a rotation matrix.
Quat mjcf_rotation_of_axes(Vec3 x, Vec3 y, Vec3 z);
