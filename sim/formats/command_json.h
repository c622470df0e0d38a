// Commands in JSON, as requests bring them and recordings store them.
#pragma once

#include "sim/formats/scene_reader.h"
#include "sim/world/command_type.h"

typedef struct CommandFormat {
    // `tag` is the op. `size` is of the command's own struct, whose first member is a Command.
    Schema schema;
    const CommandType *type;
    // Sets the keys of a command that was built in code and has passed its check, with names in place of ids.
    // Optional where only a reader can build one.
    void (*write)(const Command *command, const Prepared *prepared, json_t *object);
    // Reading it loads no file and builds no shape, unless it has one of `heavy_keys`, which ends with NULL.
    bool is_light;
    const char *const *heavy_keys; // optional
} CommandFormat;

extern const CommandFormat spawn_format, remove_format, set_format, impulse_format, force_format,
    explode_format, gravity_format;
extern const CommandFormat add_joint_format, remove_joint_format, set_joint_format, motor_format,
    steer_format;
extern const CommandFormat control_format, set_actuator_format, set_tendon_format, set_robot_format,
    preset_format;
extern const CommandFormat input_format, set_variable_format, set_stage_format, reload_format, place_format;

// NULL if there is no such op.
const CommandFormat *command_named(const char *op);

// For a command that the core makes itself, and so names no file. It lives in `arena`.
const Command *command_read_pinned(json_t *object, AssetLibrary *library, Arena *arena, Error *error);
// Gives a List of const Command *. None may have a `tick`.
bool command_read_list(JsonReader *reader, json_t *array, List *list);
// A custom field for a scene's `commands`: a List of const Command *, in order of tick.
FieldRead command_read_schedule;
// And for its `presets`: a List of Preset.
FieldRead command_read_presets;

// A new array that does to `world`, as it is now, what these commands would. NULL if they cannot apply.
json_t *commands_to_json(const World *world, const Command *const *commands, size_t count, Error *error);
