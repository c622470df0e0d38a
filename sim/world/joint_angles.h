// What a joint shows beside its position. These follow from its bodies' poses, so any snapshot has them.
#pragma once

#include "sim/world/body_table.h"

// Each is NaN for a joint of another type.
float joint_twist(const Joint *ball, const BodyTable *bodies);
// How far the suspension has carried the wheel up toward its chassis.
float joint_travel(const Joint *wheel, const BodyTable *bodies);
float joint_steering(const Joint *wheel, const BodyTable *bodies);
