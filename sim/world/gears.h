// A gear names two other joints, which come before it, and lasts no longer than they do.
#pragma once

#include "sim/world/plan.h"

// Checks a gear's joints, and gives it one body of each as its own two.
bool plan_resolve_gear(const Plan *plan, JointDefinition *gear, Error *error);
// Whether the plan still has the joints that it was made with. True for any other type.
bool plan_keeps_geared(const Plan *plan, const Joint *gear);
// Whether a stored joint could be added to the world: for a gear, its joints are there and suit it.
bool world_suits_gear(const World *world, const Joint *gear);
