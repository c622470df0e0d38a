// Bodies, robots and joints that enter a world together: those that a scene starts with, or a copy of a
// template.
#pragma once

#include "sim/world/plan.h"

typedef struct Assembly {
    List bodies; // of BodyDefinition
    List robots; // of RobotDefinition
    List joints; // of JointDefinition
} Assembly;

// Immutable. It lives in the plan's arena, and needs the assembly's definitions for as long.
typedef struct PlannedAssembly PlannedAssembly;

// On failure, `culprit` receives the source of the definition at fault.
const PlannedAssembly *plan_add_assembly(Plan *plan, Assembly assembly, const Source **culprit, Error *error);
void world_add_assembly(World *world, const PlannedAssembly *planned);

// Checks that a scene's bodies, robots and joints make a world, and sets its `planned`, which lives in
// `arena`.
bool scene_plan(Scene *scene, Arena *arena, const Source **culprit, Error *error);
