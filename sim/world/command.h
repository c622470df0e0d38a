// What a command is made of. A new one is a CommandType, and an entry in the table of registry.c.
#pragma once

#include "sim/world/plan.h"

// What a command's check has worked out for its apply. It lives as long as the plan.
typedef struct Prepared {
    const Body *body;
    const Joint *joint;
    const void *other;
} Prepared;

typedef struct CommandType {
    // `tag` is the op. `size` is of the command's own struct, whose first member is a Command.
    Schema schema;
    // Fails if the command cannot apply to the world as planned; else notes its effect on names in the
    // plan. It must not change the world. Optional.
    bool (*check)(Plan *plan, const Command *command, Prepared *prepared, Error *error);
    // Cannot fail.
    void (*apply)(World *world, const Command *command, const Prepared *prepared);
    // The stage as this command would leave it, for one that changes it. The caller releases it.
    const Stage *(*restage)(const Command *command, const Stage *stage, AssetLibrary *library, Error *error);
    // Reading it loads no file and builds no shape, unless it has one of `heavy_keys`, which ends with NULL.
    bool is_light;
    const char *const *heavy_keys; // optional
} CommandType;

// Each is the `schema` of a CommandType. Ends with NULL.
extern const Schema *const command_table[];

extern const CommandType spawn_type, remove_type, set_type, impulse_type, force_type, gravity_type;
extern const CommandType add_joint_type, remove_joint_type, set_joint_type, motor_type;
extern const CommandType input_type, set_variable_type, set_stage_type, reload_type, place_type;

const CommandType *command_type(const Command *command);
// NULL if there is no such op.
const CommandType *command_named(const char *op);

// For a command that the core makes itself, and so names no file. It lives in `arena`.
const Command *command_read_pinned(json_t *object, AssetLibrary *library, Arena *arena, Error *error);
// Gives a List of const Command *. None may have a `tick`.
bool command_read_list(JsonReader *reader, json_t *array, List *list);
// A custom field for a scene's `commands`: a List of const Command *, in order of tick.
FieldRead command_read_schedule;

// Checks all of the commands, then applies all of them.
bool commands_apply(World *world, const Command *const *commands, size_t count, Error *error);
