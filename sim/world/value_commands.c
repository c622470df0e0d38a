// input and set_variable.
#include "sim/world/command.h"

enum {
    MOST_CONTROLS = 256
};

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

typedef struct Input {
    Command command;
    const char *player;
    List axes, buttons; // of Variable
} Input;

static bool read_player(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const json_t *value = json_object_get(object, field->key);
    if (!json_is_integer(value)) {
        return scene_read_name(reader, field, object, target);
    }
    *(const char **)target = arena_copy_text(reader->arena, text_from_double(json_number_value(value)).text);
    return true;
}

static double number_or_flag(const json_t *value) {
    return json_is_number(value) ? json_number_value(value) : json_is_true(value);
}

static bool read_control(JsonReader *reader, const char *name, const json_t *value, List *controls) {
    bool is_named_in_list = json_is_string(value);
    name = is_named_in_list ? json_string_value(value) : name;
    float amount = is_named_in_list ? 1 : (float)number_or_flag(value);
    ((Variable *)controls->items)[controls->count++] =
        (Variable){arena_copy_text(reader->arena, name), amount};
    return scene_name_is_valid(name) && isfinite(amount) &&
           (is_named_in_list || json_is_number(value) || json_is_boolean(value));
}

// An object by name, or a list. In a list, the first axes are x, y and z, and a button may be its name.
static bool read_controls(JsonReader *reader, const Field *field, json_t *object, void *target) {
    static const char *const first_axes[] = {"x", "y", "z"};
    bool are_axes = text_equal(field->key, "axes");
    json_t *given = json_object_get(object, field->key);
    size_t count = json_object_size(given) + json_array_size(given);
    if (count > MOST_CONTROLS) {
        return json_fail(reader, object, field->key, "past the limit of %d", MOST_CONTROLS);
    }
    List *controls = target;
    controls->items = arena_allocate(reader->arena, count, sizeof(Variable));
    bool is_valid = json_is_object(given) || json_is_array(given);
    const char *name;
    json_t *value;
    json_object_foreach(given, name, value) {
        is_valid &= !json_is_string(value) && read_control(reader, name, value, controls);
    }
    for (size_t i = 0; i < json_array_size(given); i++) {
        value = json_array_get(given, i);
        NumberText number = text_from_double((double)i);
        name = are_axes && i < COUNT_OF(first_axes) ? first_axes[i] : number.text;
        is_valid &= !(are_axes && json_is_string(value)) && read_control(reader, name, value, controls);
    }
    return is_valid || json_fail(reader, object, field->key, "expected %s",
                                 are_axes ? "numbers, such as {\"x\": 1, \"y\": 0} or [1, 0]"
                                          : "those that are down, such as [\"jump\"] or {\"jump\": true}");
}

static void hold_controls(World *world, const char *player, const char *kind, List controls) {
    const Variable *items = controls.items;
    for (size_t i = 0; i < controls.count; i++) {
        if (items[i].value != 0) {
            char *key = input_key(player, kind, items[i].name);
            values_set(&world->inputs, key, items[i].value);
            free(key);
        }
    }
}

static void apply_input(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    const Input *input = (const Input *)command;
    char *prefix = text_format("%s\t", input->player);
    values_remove_prefix(&world->inputs, prefix);
    free(prefix);
    hold_controls(world, input->player, "axis", input->axes);
    hold_controls(world, input->player, "button", input->buttons);
}

static const Field input_fields[] = {
    {"player", FIELD_CUSTOM, offsetof(Input, player), .read = read_player,
     .json_schema = "{\"type\":[\"string\",\"integer\"]}", .help = "Whose input it is (\"player\")"},
    {"axes", FIELD_CUSTOM, offsetof(Input, axes), .read = read_controls,
     .json_schema = "{\"type\":[\"object\",\"array\"]}", .help = "Numbers by name, or [x, y, z]"},
    {"buttons", FIELD_CUSTOM, offsetof(Input, buttons), .read = read_controls,
     .json_schema = "{\"type\":[\"object\",\"array\"]}", .help = "The names of those that are down"},
    {0},
};

const CommandType input_type = {
    {.tag = "input",
     .fields = input_fields,
     .size = sizeof(Input),
     .defaults = &(Input){.player = "player"},
     .help = "Set all of a player's axes and buttons, until the next such command"},
    NULL,
    apply_input,
    .is_light = true,
};

typedef struct SetVariable {
    Command command;
    const char *name;
    double value;
} SetVariable;

static bool read_value(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const json_t *value = json_object_get(object, field->key);
    *(double *)target = number_or_flag(value);
    return json_is_number(value) || json_is_boolean(value) ||
           json_fail(reader, object, field->key, "expected a number, true or false, not %s",
                     json_type_name(value));
}

static void apply_set_variable(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    const SetVariable *set = (const SetVariable *)command;
    values_set(&world->variables, set->name, set->value);
}

static const Field set_variable_fields[] = {
    NAME_FIELD("name", offsetof(SetVariable, name), true, "It is created if need be"),
    {"value", FIELD_CUSTOM, offsetof(SetVariable, value), .required = true, .read = read_value,
     .json_schema = "{\"type\":[\"number\",\"boolean\"]}", .help = "True is 1, and false 0"},
    {0},
};

const CommandType set_variable_type = {
    {.tag = "set_variable",
     .fields = set_variable_fields,
     .size = sizeof(SetVariable),
     .help = "Give a variable a value"},
    NULL,
    apply_set_variable,
    .is_light = true,
};
