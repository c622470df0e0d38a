#include "sim/formats/command_json.h"

#include "sim/formats/command_batch.h"
#include "sim/formats/registry.h"

static const Field command_fields[] = {
    {"tick", FIELD_INT64, offsetof(Command, tick), .range = BETWEEN(0, 9e15),
     .help = "Only in a scene: the tick that it is stamped with (0)"},
    {0},
};

const Schema command_schema = {"command",       command_fields,
                               sizeof(Command), .variants = command_table,
                               .tag_key = "op", .tag_offset = NO_TAG_OFFSET};

const CommandFormat *command_named(const char *op) {
    const Schema *const *schema = command_table;
    while (*schema && !text_equal((*schema)->tag, op)) {
        schema++;
    }
    return (const CommandFormat *)*schema;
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
    command->type = ((const CommandFormat *)command_table[type])->type;
    command->source = source_keep(reader->arena, object);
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

static json_t *command_to_json(const Command *command, const Prepared *prepared, Error *error) {
    if (command->source) {
        json_t *copy = json_deep_copy(source_json(command->source));
        json_object_del(copy, "tick");
        return copy;
    }
    const CommandFormat *format = command_named(command->type->op);
    if (!format || !format->write) {
        error_set(error, ERROR_INVALID, "a \"%s\" command that is built in code cannot be stored",
                  command->type->op);
        return NULL;
    }
    json_t *object = json_pack("{ss}", "op", command->type->op);
    format->write(command, prepared, object);
    return object;
}

json_t *commands_to_json(const World *world, const Command *const *commands, size_t count, Error *error) {
    Plan plan;
    plan_start(&plan, world->scene, world);
    const Prepared *prepared = commands_check(&plan, commands, count, error);
    json_t *array = prepared ? json_array() : NULL;
    for (size_t i = 0; array && i < count; i++) {
        if (json_array_append_new(array, command_to_json(commands[i], &prepared[i], error)) != 0) {
            json_decref(array);
            array = NULL;
        }
    }
    plan_finish(&plan);
    return array;
}
