// input and set_variable in JSON.
#include "sim/formats/command_json.h"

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
    if (count > INPUT_MOST_CONTROLS) {
        return json_fail(reader, object, field->key, "past the limit of %d", INPUT_MOST_CONTROLS);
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

static const Field input_fields[] = {
    {"player", FIELD_CUSTOM, offsetof(InputCommand, player), .read = read_player,
     .json_schema = "{\"type\":[\"string\",\"integer\"]}", .help = "Whose input it is (\"player\")"},
    {"axes", FIELD_CUSTOM, offsetof(InputCommand, axes), .read = read_controls,
     .json_schema = "{\"type\":[\"object\",\"array\"]}", .help = "Numbers by name, or [x, y, z]"},
    {"buttons", FIELD_CUSTOM, offsetof(InputCommand, buttons), .read = read_controls,
     .json_schema = "{\"type\":[\"object\",\"array\"]}", .help = "The names of those that are down"},
    {0},
};

static json_t *controls_to_json(List controls) {
    const Variable *items = controls.items;
    json_t *object = json_object();
    for (size_t i = 0; i < controls.count; i++) {
        if ((float)items[i].value != 0) {
            json_object_set_new(object, items[i].name, json_of_float((float)items[i].value));
        }
    }
    return object;
}

static void write_input(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    const InputCommand *input = (const InputCommand *)command;
    json_object_update_new(object, json_pack("{ss*soso}", "player", input->player, "axes",
                                             controls_to_json(input->axes), "buttons",
                                             controls_to_json(input->buttons)));
}

const CommandFormat input_format = {
    {.tag = "input",
     .fields = input_fields,
     .size = sizeof(InputCommand),
     .help = "Set all of a player's axes and buttons, until the next such command"},
    &input_type,
    write_input,
    .is_light = true,
};

static bool read_value(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const json_t *value = json_object_get(object, field->key);
    *(double *)target = number_or_flag(value);
    return json_is_number(value) || json_is_boolean(value) ||
           json_fail(reader, object, field->key, "expected a number, true or false, not %s",
                     json_type_name(value));
}

static const Field set_variable_fields[] = {
    NAME_FIELD("name", offsetof(SetVariableCommand, name), true, "It is created if need be"),
    {"value", FIELD_CUSTOM, offsetof(SetVariableCommand, value), .required = true, .read = read_value,
     .json_schema = "{\"type\":[\"number\",\"boolean\"]}", .help = "True is 1, and false 0"},
    {0},
};

static void write_set_variable(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    const SetVariableCommand *set = (const SetVariableCommand *)command;
    json_object_update_new(object, json_pack("{sssf}", "name", set->name, "value", set->value));
}

const CommandFormat set_variable_format = {
    {.tag = "set_variable",
     .fields = set_variable_fields,
     .size = sizeof(SetVariableCommand),
     .help = "Give a variable a value"},
    &set_variable_type,
    write_set_variable,
    .is_light = true,
};
