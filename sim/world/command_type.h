// What a type of command is made of. Its keys in a document are a CommandFormat (formats/command_json.h).
#pragma once

#include "sim/world/commands.h"
#include "sim/world/plan.h"

// What a command's check has worked out for its apply. It lives as long as the plan.
typedef struct Prepared {
    const Body *body;
    const Joint *joint;
    const void *other;
} Prepared;

struct CommandType {
    const char *op;
    // Fails if a value is unusable, or the command cannot apply to the world as planned; else notes its
    // effect on names in the plan. It must not change the world. Optional.
    bool (*check)(Plan *plan, const Command *command, Prepared *prepared, Error *error);
    // Cannot fail.
    void (*apply)(World *world, const Command *command, const Prepared *prepared);
    // For one that changes the stage: makes that change to `source`, the stage as a document.
    bool (*restage)(const Command *command, void *source, AssetLibrary *library, Error *error);
};

// Checks each command in turn. Gives what each has prepared, or NULL.
const Prepared *commands_check(Plan *plan, const Command *const *commands, size_t count, Error *error);
// The same for commands that another one holds. It leaves the stage to be built at the end of their batch.
const Prepared *commands_check_part(Plan *plan, const Command *const *commands, size_t count, Error *error);
void commands_carry_out(World *world, const Command *const *commands, const Prepared *prepared, size_t count);
// Checks all of the commands, then applies all of them. For use within a step; see world_apply.
bool commands_apply(World *world, const Command *const *commands, size_t count, Error *error);
