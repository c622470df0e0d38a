// What the commands that change the stage share.
#pragma once

#include "base/json_tree.h"
#include "sim/world/command_type.h"

// Takes `source`, which must be a copy that nothing else holds. The caller releases the result.
const Stage *stage_from_source(json_t *source, AssetLibrary *library, Error *error);
// The stage that a changed copy of `stage`'s source makes, which may be `stage` itself. Otherwise the same.
const Stage *stage_from_change(const Stage *stage, json_t *source, AssetLibrary *library, Error *error);

// The stage that a plan's commands leave. It lives as long as the plan.
typedef struct StageDraft StageDraft;

// Has the command's `restage` change the plan's draft.
const StageDraft *plan_restage(Plan *plan, const Command *command, Error *error);
void world_replace_stage(World *world, const StageDraft *draft);
