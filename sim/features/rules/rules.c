#include "sim/features/rules/rules.h"

#include "sim/features/rules/rule_state.h"
#include "sim/formats/scene_keys.h"
#include "sim/world/sensors.h"

#define RULES_JSON_SCHEMA                                                                                    \
    "{\"type\":[\"string\",\"array\",\"object\"],\"items\":{\"type\":\"string\"},\"properties\":{\"file\":{" \
    "\"type\":\"string\"}},\"additionalProperties\":false}"
#define RULES_HELP "Text in the rule language, a list of its lines, or {\"file\": PATH}"

static void release_program(const void *program) {
    program_release(program);
}

static RuleState *state_of(const World *world) {
    return feature_state(world, &rules_feature);
}

static bool read_file(JsonReader *reader, json_t *given, Buffer *text, Buffer *file) {
    static const Field fields[] = {{"file", FIELD_STRING, .required = true}, {0}};
    const char *path;
    if (!json_read(reader, &(Schema){"rule file", fields, sizeof path}, given, (void *)&path)) {
        return false;
    }
    const Asset *asset = scene_read_asset(reader, given, "file", ASSET_TEXT);
    if (!asset) {
        return false;
    }
    const char *pin = json_string_value(json_object_get(given, "file"));
    size_t name_length = 0;
    asset_pin_parse(pin, NULL, &name_length);
    buffer_append(file, pin, name_length);
    buffer_append(text, asset->text, asset->size);
    return true;
}

static bool read_text(JsonReader *reader, json_t *object, Buffer *text, Buffer *file) {
    json_t *given = json_object_get(object, "rules");
    if (json_is_object(given)) {
        return read_file(reader, given, text, file);
    }
    if (json_is_string(given)) {
        const char *string = json_string_value(given);
        buffer_append_text(text, string);
        return !text_ends_with(string, ".rules") || strchr(string, '\n') ||
               json_fail(reader, object, "rules", "to read a file, write {\"file\": \"%s\"}", string);
    }
    List lines;
    if (!json_read_field(reader, &(Field){"rules", FIELD_STRINGS}, object, &lines)) {
        return false;
    }
    for (size_t i = 0; i < lines.count; i++) {
        buffer_printf(text, "%s\n", ((const char **)lines.items)[i]);
    }
    return true;
}

// A rule file's errors name that file. Others need the place of the text itself.
static bool blame(JsonReader *reader, json_t *object) {
    return !json_is_object(json_object_get(object, "rules")) && json_blame(reader, object, "rules");
}

// Stores a `const Program *`, which the reader's arena keeps alive.
static bool read_program(JsonReader *reader, const Field *field, json_t *object, void *target) {
    (void)field;
    Buffer text = {0};
    Buffer file = {0};
    const Program *program = NULL;
    if (read_text(reader, object, &text, &file)) {
        program = program_parse(buffer_text(&text), file.data, scene_reader_of(reader)->assets->library,
                                reader->error);
        if (!program) {
            blame(reader, object);
        }
    }
    buffer_free(&text);
    buffer_free(&file);
    arena_defer(reader->arena, release_program, program);
    *(const Program **)target = program;
    return program != NULL;
}

// A variable that the world has already keeps its value.
static void declare_variables(World *world, const Program *program) {
    for (size_t i = 0; i < program->variables.count; i++) {
        const Variable *variable = &program->variables.items[i];
        if (!values_find(&world->variables, variable->name)) {
            values_set(&world->variables, variable->name, variable->value);
        }
    }
}

typedef struct SetRules {
    Command command;
    const Program *program;
} SetRules;

static bool check_set_rules(Plan *plan, const Command *command, Prepared *prepared, Error *error) {
    (void)prepared;
    return program_check(((const SetRules *)command)->program, plan->scene, plan->world, error);
}

static void apply_set_rules(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    const Program *program = ((const SetRules *)command)->program;
    rule_state_replace_program(state_of(world), program);
    declare_variables(world, program);
}

static const Field set_rules_fields[] = {
    {"rules", FIELD_CUSTOM, offsetof(SetRules, program), .required = true, .read = read_program,
     .json_schema = RULES_JSON_SCHEMA, .help = RULES_HELP},
    {0},
};

static const CommandType set_rules_type = {"set_rules", check_set_rules, apply_set_rules};

const CommandFormat set_rules_format = {
    {.tag = "set_rules",
     .fields = set_rules_fields,
     .size = sizeof(SetRules),
     .help = "Replace all of the rules. Variables and timers keep their values"},
    &set_rules_type,
};

typedef struct Signal {
    Command command;
    const char *name;
    float seconds;
    bool off;
} Signal;

static void apply_signal(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    rules_raise(world, state_of(world), ((const Signal *)command)->name);
}

static const Field signal_fields[] = {NAME_FIELD("name", offsetof(Signal, name), true, "What rules hear"),
                                      {0}};

static const CommandType signal_type = {"signal", NULL, apply_signal};

const CommandFormat signal_format = {
    {.tag = "signal",
     .fields = signal_fields,
     .size = sizeof(Signal),
     .help = "Fire the rules that start with \"when signal NAME\", in this same tick"},
    &signal_type,
    .is_light = true,
};

static bool finish_timer(JsonReader *reader, json_t *object, void *target) {
    bool has_seconds = json_has(object, "seconds");
    return has_seconds != ((const Signal *)target)->off ||
           json_fail(reader, object, NULL, "give either \"seconds\" or \"off\"");
}

static void apply_timer(World *world, const Command *command, const Prepared *prepared) {
    (void)prepared;
    const Signal *timer = (const Signal *)command;
    if (timer->off) {
        rule_state_stop_timer(state_of(world), timer->name);
    } else {
        values_set(&state_of(world)->timers, timer->name,
                   (double)(world->tick + ticks_of_seconds(world, timer->seconds)));
    }
}

static const Field timer_fields[] = {
    NAME_FIELD("name", offsetof(Signal, name), true, "The signal that it raises"),
    {"seconds", FIELD_FLOAT, offsetof(Signal, seconds), .range = BETWEEN(0, 1e9), .help = "From now"},
    {"off", FIELD_BOOL, offsetof(Signal, off), .help = "Stop it instead"},
    {0},
};

static const CommandType timer_type = {"timer", NULL, apply_timer};

const CommandFormat timer_format = {
    {.tag = "timer",
     .fields = timer_fields,
     .size = sizeof(Signal),
     .finish = finish_timer,
     .help = "Start, restart or stop a timer that raises a signal"},
    &timer_type,
    .is_light = true,
};

static const Field scene_fields[] = {
    {"rules", FIELD_LATER, .json_schema = RULES_JSON_SCHEMA, .help = RULES_HELP}, {0}};

const Schema rules_scene_schema = {"scene_rules", scene_fields};

static bool pass_on_advice(JsonReader *reader, json_t *object, const Program *program, const Scene *scene) {
    TextList warnings = {0};
    bool is_file = json_is_object(json_object_get(object, "rules"));
    if (scene_reader_of(reader)->assets->warnings) {
        program_advise(program, scene, NULL, &warnings);
    }
    for (size_t i = 0; i < warnings.count; i++) {
        scene_warn(reader, is_file ? NULL : object, is_file ? NULL : "rules", "%s", warnings.items[i]);
    }
    text_list_free(&warnings);
    return true;
}

static bool read_rules(JsonReader *reader, json_t *object, const Scene *scene, const void **definition) {
    if (!json_object_get(object, "rules")) {
        return true;
    }
    return read_program(reader, NULL, object, (void *)definition) &&
           (program_check(*definition, scene, NULL, reader->error) || blame(reader, object)) &&
           pass_on_advice(reader, object, *definition, scene);
}

static void *create_rules(World *world, const void *definition, bool restoring) {
    RuleState *state = NEW(RuleState);
    state->program = program_retain(definition);
    if (state->program && !restoring) {
        declare_variables(world, state->program);
    }
    return state;
}

// A saved scene leaves out the sensors whose subjects have gone.
static bool names_idle_sensor(const Mention *mention, const World *world) {
    const SensorDefinition *sensor =
        mention->kinds & MENTION_SENSOR ? world_find_sensor(world, mention->name) : NULL;
    if (!sensor) {
        return false;
    }
    float *values = NEW_ARRAY(float, sensor_size(sensor));
    world_read_sensor(world, sensor, values);
    bool is_idle = isnan(values[0]);
    free(values);
    return is_idle;
}

// With quotes round the names of what the world no longer has, so that a scene of the rest accepts it.
static char *text_for_world(const Program *program, const World *world) {
    Buffer text = {0};
    const char *copied = program->parser.scanner.text;
    for (size_t i = 0; i < program->parser.mentions.count; i++) {
        const Mention *mention = &program->parser.mentions.items[i];
        if (mention->kinds != MENTION_VARIABLE && mention_needs_check(mention) &&
            (!mention_is_in_world(mention, world, NULL) || names_idle_sensor(mention, world))) {
            const char *start = mention->at + (*mention->at == '#');
            buffer_append(&text, copied, (size_t)(start - copied));
            jw_string(&(JsonWriter){.out = &text}, NULL, mention->name);
            copied = start + strlen(mention->name);
        }
    }
    buffer_append_text(&text, copied);
    return buffer_take(&text);
}

static void export_rules(const World *world, const void *rule_state, unsigned flags, Snapshot *snapshot) {
    if (!(flags & SNAPSHOT_SCENE_KEYS)) {
        return;
    }
    const RuleState *state = rule_state;
    char *text = state->program ? text_for_world(state->program, world) : NULL;
    if (text && (state->is_replaced || !text_equal(text, state->program->parser.scanner.text))) {
        json_t *lines = json_array();
        for (const char *line = text; *line;) {
            size_t length = strcspn(line, "\n");
            json_array_append_new(lines, json_stringn_nocheck(line, length));
            line += length + (line[length] == '\n');
        }
        scene_keys_publish(snapshot, "rules", lines);
    }
    free(text);
}

const Feature rules_feature = {
    .name = "rules",
    .create = create_rules,
    .destroy = rule_state_destroy,
    .before_step = rules_step,
    .save = rule_state_save,
    .load = rule_state_load,
    .publish = export_rules,
};

const FeatureFormat rules_feature_format = {&rules_feature, &rules_scene_schema, read_rules};

const char *rules_text(const World *world) {
    const Program *program = state_of(world)->program;
    return program ? program->parser.scanner.text : "";
}

void rules_list_players(const World *world, TextList *players) {
    const Program *program = state_of(world)->program;
    for (size_t i = 0; program && i < program->parser.mentions.count; i++) {
        if (program->parser.mentions.items[i].kinds == MENTION_PLAYER) {
            text_list_add_once(players, "%s", program->parser.mentions.items[i].name);
        }
    }
}

void rules_list_inputs(const World *world, TextList *axes, TextList *buttons) {
    const Program *program = state_of(world)->program;
    for (const InputUse *use = program ? program->parser.last_input : NULL; use; use = use->earlier) {
        text_list_add_once(use->node->kind == NODE_AXIS ? axes : buttons, "%s", use->node->text);
    }
}

void rules_list_warnings(const World *world, TextList *warnings) {
    const Program *program = state_of(world)->program;
    if (program) {
        program_advise(program, world->scene, world, warnings);
    }
}

bool rules_check_alone(const Asset *file, const char *name, AssetLibrary *library, size_t *rule_count,
                       TextList *warnings, Error *error) {
    const Program *program = program_parse(file->text, name, library, error);
    if (program) {
        *rule_count = program->rules.count;
        program_advise(program, NULL, NULL, warnings);
    }
    program_release(program);
    return program != NULL;
}
