// control, set_actuator, set_tendon, set_robot and preset in JSON.
#include "sim/formats/command_json.h"
#include "sim/formats/rig_json.h"
#include "sim/world/robot_commands.h"

static bool read_named_values(JsonReader *reader, json_t *named, ControlCommand *control) {
    size_t count = json_object_size(named);
    const char **names = arena_allocate(reader->arena, count, sizeof *names);
    float *values = arena_allocate(reader->arena, count, sizeof *values);
    control->names = (List){(void *)names, count};
    control->values = (List){values, count};
    const char *name;
    json_t *value;
    json_object_foreach(named, name, value) {
        *names++ = arena_copy_text(reader->arena, name);
        if (!json_read_field(reader, &(Field){name, FIELD_FLOAT}, named, values++)) {
            return false;
        }
    }
    return true;
}

// A client's doubles have twice the digits that count, so a recording keeps the floats in their place.
static bool finish_control(JsonReader *reader, json_t *object, void *target) {
    ControlCommand *control = target;
    json_t *values = json_object_get(object, "values");
    control->is_by_name = json_is_object(values);
    if (control->is_by_name) {
        return read_named_values(reader, values, control);
    }
    if (!float_list_read_field(reader, &(Field){"values"}, object, &control->values)) {
        return false;
    }
    for (size_t i = 0; i < control->values.count; i++) {
        json_t *value = json_array_get(values, i);
        double shortest = strtod(text_from_float(((const float *)control->values.items)[i]).text, NULL);
        if (shortest != json_number_value(value) && (float)shortest == (float)json_number_value(value)) {
            json_real_set(value, shortest);
        }
    }
    return true;
}

static void write_control(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    const ControlCommand *control = (const ControlCommand *)command;
    const float *values = control->values.items;
    json_t *written = control->is_by_name ? json_object() : json_of_floats(values, control->values.count);
    for (size_t i = 0; control->is_by_name && i < control->names.count; i++) {
        json_object_set_new(written, ((const char *const *)control->names.items)[i],
                            json_of_float(values[i]));
    }
    json_object_set_new(object, "values", written);
}

static const Field control_fields[] = {
    {"values", FIELD_LATER, .required = true,
     .json_schema = "{\"type\":[\"array\",\"object\"],\"items\":{\"type\":\"number\"},"
                    "\"additionalProperties\":{\"type\":\"number\"}}",
     .help = "One for each actuator, in order of definition; or some of them by name"},
    {0},
};

const CommandFormat control_format = {
    {.tag = "control",
     .fields = control_fields,
     .size = sizeof(ControlCommand),
     .finish = finish_control,
     .help = "Set actuators' controls, which hold until they are replaced"},
    &control_type,
    write_control,
    .is_light = true,
};

// The first field of these tables names what is changed, and the rest are in the order of their keys' bits.
static bool note_given(JsonReader *reader, json_t *object, const Field *fields, unsigned *given) {
    size_t count = 0;
    while (fields[count + 1].key) {
        count++;
    }
    *given = json_given_keys(object, fields + 1, count);
    return *given != 0 ||
           json_fail(reader, object, NULL, "give something to change, such as \"%s\"", fields[1].key);
}

static void write_given(json_t *object, const Field *fields, const Command *command, unsigned given) {
    for (size_t i = 0; fields[i].key; i++) {
        if (i == 0 || given >> (i - 1) & 1) {
            json_object_set_new(object, fields[i].key, field_to_json(&fields[i], command, NULL));
        }
    }
}

static const Field set_actuator_fields[] = {
    NAME_FIELD("actuator", offsetof(SetActuatorCommand, actuator), true, "An actuator's name"),
    ACTUATOR_LAW_FIELDS(offsetof(SetActuatorCommand, change)),
    AMOUNT_FIELD("kp", offsetof(SetActuatorCommand, kp), "Of a position servo"),
    AMOUNT_FIELD("kv", offsetof(SetActuatorCommand, kv), "Of a position or velocity servo"),
    {0},
};

static bool finish_set_actuator(JsonReader *reader, json_t *object, void *target) {
    return note_given(reader, object, set_actuator_fields, &((SetActuatorCommand *)target)->given);
}

static void write_set_actuator(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    write_given(object, set_actuator_fields, command, ((const SetActuatorCommand *)command)->given);
}

const CommandFormat set_actuator_format = {
    {.tag = "set_actuator",
     .fields = set_actuator_fields,
     .size = sizeof(SetActuatorCommand),
     .finish = finish_set_actuator,
     .help = "Change an actuator's gains, gear or ranges"},
    &set_actuator_type,
    write_set_actuator,
    .is_light = true,
};

static const Field set_tendon_fields[] = {
    NAME_FIELD("tendon", offsetof(SetTendonCommand, tendon), true, "A tendon's name"),
    TUNING_FIELDS(offsetof(SetTendonCommand, tuning)),
    {0},
};

static bool finish_set_tendon(JsonReader *reader, json_t *object, void *target) {
    return note_given(reader, object, set_tendon_fields, &((SetTendonCommand *)target)->given);
}

static void write_set_tendon(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    write_given(object, set_tendon_fields, command, ((const SetTendonCommand *)command)->given);
}

const CommandFormat set_tendon_format = {
    {.tag = "set_tendon",
     .fields = set_tendon_fields,
     .size = sizeof(SetTendonCommand),
     .finish = finish_set_tendon,
     .help = "Change a tendon's limits, spring, damping or friction"},
    &set_tendon_type,
    write_set_tendon,
    .is_light = true,
};

static const Field set_robot_fields[] = {
    NAME_FIELD("robot", offsetof(SetRobotCommand, robot.name), true, "A robot's name"),
    FLOAT_LIST_FIELD("positions", offsetof(SetRobotCommand, positions),
                     "Of a floating base, then of each joint"),
    FLOAT_LIST_FIELD("velocities", offsetof(SetRobotCommand, velocities), "Likewise"),
    FLOAT_LIST_FIELD("controls", offsetof(SetRobotCommand, controls), "One for each of its actuators"),
    FLOAT_LIST_FIELD("activations", offsetof(SetRobotCommand, activations), "Likewise"),
    {0},
};

static void write_set_robot(const Command *command, const Prepared *prepared, json_t *object) {
    SetRobotCommand set = *(const SetRobotCommand *)command;
    set.robot.name = prepared->body->robot_traits.name;
    json_set_fields(object, set_robot_fields, &set, &(SetRobotCommand){0}, NULL);
}

const CommandFormat set_robot_format = {
    {.tag = "set_robot",
     .fields = set_robot_fields,
     .size = sizeof(SetRobotCommand),
     .help = "Put a whole robot in a state at once"},
    &set_robot_type,
    write_set_robot,
    .is_light = true,
};

static const Field preset_fields[] = {
    NAME_FIELD("name", offsetof(PresetCommand, name), true, "One of the scene's `presets`"),
    {0},
};

static void write_preset(const Command *command, const Prepared *prepared, json_t *object) {
    (void)prepared;
    write_given(object, preset_fields, command, 0);
}

const CommandFormat preset_format = {
    {.tag = "preset",
     .fields = preset_fields,
     .size = sizeof(PresetCommand),
     .help = "Apply a named list of commands, such as an MJCF keyframe"},
    &preset_type,
    write_preset,
    .is_light = true,
};

static bool read_preset(JsonReader *reader, json_t *presets, Preset *preset) {
    if (!json_expect_objects(reader, presets, preset->name) ||
        !command_read_list(reader, json_object_get(presets, preset->name), &preset->commands)) {
        return false;
    }
    for (size_t i = 0; i < preset->commands.count; i++) {
        const CommandType *type = ((const Command *const *)preset->commands.items)[i]->type;
        // A rule may apply a preset, and must not replace the rules while they run.
        if (type == &preset_type || type->restage || text_equal(type->op, "set_rules")) {
            return json_fail(reader, presets, preset->name, "a preset cannot hold a \"%s\" command",
                             type->op);
        }
    }
    return true;
}

bool command_read_presets(JsonReader *reader, const Field *field, json_t *object, void *target) {
    if (!scene_expect_named(reader, object, field->key)) {
        return false;
    }
    json_t *named = json_object_get(object, field->key);
    Preset *preset = arena_allocate(reader->arena, json_object_size(named), sizeof *preset);
    *(List *)target = (List){preset, json_object_size(named)};
    const char *name;
    json_t *commands;
    json_object_foreach(named, name, commands) {
        preset->name = arena_copy_text(reader->arena, name);
        if (!read_preset(reader, named, preset++)) {
            return false;
        }
    }
    return true;
}
