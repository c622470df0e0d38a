// A body's mass, from its <inertial> or its geoms, as the <compiler> says.
#pragma once

#include "sim/formats/mjcf/model.h"

// `inertial` may be NULL.
MassProperties mjcf_body_mass(const MjcfModel *model, const MjcfBody *body, const MjcfFrame *inertial);
// Applies settotalmass, and checks that each joint has something to move.
void mjcf_finish_masses(MjcfModel *model);
