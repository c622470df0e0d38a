// Bodies, robots and joints that enter a world together: a scene's opening, or a copy of a template.
#pragma once

#include "sim/world/plan.h"

typedef struct Group {
    List bodies; // of BodyDefinition
    List robots; // of RobotDefinition
    List joints; // of JointDefinition
} Group;

// Immutable. It lives in the plan's arena, and needs the group's definitions for as long.
typedef struct PlannedGroup PlannedGroup;

// On failure, `culprit` receives the source of the definition at fault.
const PlannedGroup *plan_add_group(Plan *plan, Group group, const json_t **culprit, Error *error);
void world_add_group(World *world, const PlannedGroup *planned);
