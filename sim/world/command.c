#include "sim/world/command.h"

static const Field command_fields[] = {
    {"tick", FIELD_INT64, offsetof(Command, tick), .range = BETWEEN(0, 9e15),
     .help = "Only in a scene: the tick that it is stamped with (0)"},
    {0},
};

const Schema command_schema = {"command",       command_fields,
                               sizeof(Command), .variants = command_table,
                               .tag_key = "op", .tag_offset = offsetof(Command, type)};

const CommandType *command_type(const Command *command) {
    return (const CommandType *)command_table[command->type];
}

const CommandType *command_named(const char *op) {
    const Schema *const *schema = command_table;
    while (*schema && !text_equal((*schema)->tag, op)) {
        schema++;
    }
    return (const CommandType *)*schema;
}

static const Command *command_read(JsonReader *reader, json_t *object) {
    int type = json_read_variant(reader, &command_schema, object);
    if (type < 0) {
        return NULL;
    }
    Command *command = arena_allocate(reader->arena, 1, command_table[type]->size);
    if (!json_read(reader, &command_schema, object, command)) {
        return NULL;
    }
    command->source = json_keep(reader->arena, object);
    return command;
}

const Command *command_read_pinned(json_t *object, AssetLibrary *library, Arena *arena, Error *error) {
    PinnedReader reader;
    const Command *command = command_read(pinned_reader_start(&reader, library, arena, error), object);
    pinned_reader_finish(&reader);
    return command;
}

static bool read_commands(JsonReader *reader, json_t *array, bool is_schedule, List *list) {
    const Command **commands = arena_allocate(reader->arena, json_array_size(array), sizeof(const Command *));
    *list = (List){(void *)commands, json_array_size(array)};
    for (size_t i = 0; i < list->count; i++) {
        json_t *object = json_array_get(array, i);
        if (!is_schedule && json_object_get(object, "tick")) {
            return json_fail(reader, object, "tick",
                             "only a scene's commands take a tick; this one is stamped as it arrives");
        }
        commands[i] = command_read(reader, object);
        if (!commands[i]) {
            return false;
        }
    }
    return true;
}

bool command_read_list(JsonReader *reader, json_t *array, List *list) {
    return json_is_array(array)
               ? read_commands(reader, array, false, list)
               : json_fail(reader, array, NULL, "expected a list of commands, not %s", json_type_name(array));
}

typedef struct ScheduleEntry {
    const Command *command;
    size_t written_at;
} ScheduleEntry;

static int compare_entries(const void *first, const void *second) {
    const ScheduleEntry *a = first;
    const ScheduleEntry *b = second;
    if (a->command->tick != b->command->tick) {
        return a->command->tick < b->command->tick ? -1 : 1;
    }
    return a->written_at < b->written_at ? -1 : 1;
}

bool command_read_schedule(JsonReader *reader, const Field *field, json_t *object, void *target) {
    List *list = target;
    if (!json_expect_objects(reader, object, field->key) ||
        !read_commands(reader, json_object_get(object, field->key), true, list)) {
        return false;
    }
    const Command **commands = list->items;
    ScheduleEntry *entries = NEW_ARRAY(ScheduleEntry, list->count);
    for (size_t i = 0; i < list->count; i++) {
        entries[i] = (ScheduleEntry){commands[i], i};
    }
    qsort(entries, list->count, sizeof *entries, compare_entries);
    for (size_t i = 0; i < list->count; i++) {
        commands[i] = entries[i].command;
    }
    free(entries);
    return true;
}

bool commands_apply(World *world, const Command *const *commands, size_t count, Error *error) {
    Plan plan;
    plan_start(&plan, world->scene, world);
    Prepared *prepared = arena_allocate(&plan.arena, count, sizeof *prepared);
    bool is_valid = true;
    for (size_t i = 0; is_valid && i < count; i++) {
        const CommandType *type = command_type(commands[i]);
        is_valid = !type->check || type->check(&plan, commands[i], &prepared[i], error);
        if (!is_valid && count > 1) {
            error_prefix(error, "commands[%zu] (%s)", i, type->schema.tag);
        }
    }
    for (size_t i = 0; is_valid && i < count; i++) {
        command_type(commands[i])->apply(world, commands[i], &prepared[i]);
        world->is_edited = true;
    }
    plan_finish(&plan);
    return is_valid;
}
