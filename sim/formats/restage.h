// What the commands that change the stage share.
#pragma once

#include "base/json_tree.h"
#include "sim/world/command_type.h"

// Takes `source`, which must be a copy that nothing else holds. The caller releases the result.
const Stage *stage_from_source(json_t *source, AssetLibrary *library, Error *error);
// Gives the plan the stage that the command's `restage` makes.
bool plan_restage(Plan *plan, const Command *command, Error *error);
void world_replace_stage(World *world, const Stage *stage);
