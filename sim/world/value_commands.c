// input and set_variable.
#include "sim/world/command_type.h"

// Inputs are held as values named by player, kind and control. No name can hold the tabs between them.
static char *input_key(const char *player, const char *kind, const char *control) {
    return text_format("%s\t%s\t%s", player, kind, control);
}

static double input_value(const World *world, const char *player, const char *kind, const char *control) {
    char *key = input_key(player, kind, control);
    const Variable *held = values_find(&world->inputs, key);
    free(key);
    return held ? held->value : 0;
}

float world_input_axis(const World *world, const char *player, const char *axis) {
    return (float)input_value(world, player, "axis", axis);
}

bool world_input_button(const World *world, const char *player, const char *button) {
    return input_value(world, player, "button", button) != 0;
}

static void hold_controls(World *world, const char *player, const char *kind, List controls) {
    const Variable *items = controls.items;
    for (size_t i = 0; i < controls.count; i++) {
        if ((float)items[i].value != 0) {
            char *key = input_key(player, kind, items[i].name);
            values_set(&world->inputs, key, (float)items[i].value);
            free(key);
        }
    }
}

static bool check_controls(const char *what, List controls, Error *error) {
    if (controls.count > INPUT_MOST_CONTROLS) {
        return error_set(error, ERROR_INVALID, "%s: past the limit of %d", what, INPUT_MOST_CONTROLS);
    }
    const Variable *items = controls.items;
    for (size_t i = 0; i < controls.count; i++) {
        if (!require_name(what, items[i].name, error) ||
            !require_finite(what, &(float){(float)items[i].value}, 1, error)) {
            return false;
        }
    }
    return true;
}

static bool check_input(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    (void)plan;
    (void)prepared;
    const InputCommand *input = (const InputCommand *)command;
    return (!input->player || require_name("player", input->player, error)) &&
           check_controls("axes", input->axes, error) && check_controls("buttons", input->buttons, error);
}

static void apply_input(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    const InputCommand *input = (const InputCommand *)command;
    const char *player = input->player ? input->player : "player";
    char *prefix = text_format("%s\t", player);
    values_remove_prefix(&world->inputs, prefix);
    free(prefix);
    hold_controls(world, player, "axis", input->axes);
    hold_controls(world, player, "button", input->buttons);
}

static bool check_set_variable(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    (void)plan;
    (void)prepared;
    const SetVariableCommand *set = (const SetVariableCommand *)command;
    return require_name("name", set->name, error) &&
           (isfinite(set->value) || error_set(error, ERROR_INVALID, "value: expected a finite number"));
}

static void apply_set_variable(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    const SetVariableCommand *set = (const SetVariableCommand *)command;
    values_set(&world->variables, set->name, set->value);
}

const CommandType input_type = {"input", check_input, apply_input};
const CommandType set_variable_type = {"set_variable", check_set_variable, apply_set_variable};
