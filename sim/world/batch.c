#include "sim/world/batch.h"

#include "sim/looks/stage.h"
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

const Command *command_read(JsonReader *reader, json_t *object) {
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

const Batch *batch_read(const JsonDocument *document, json_t *array, AssetLoader *assets, Error *error) {
    Batch *batch = NEW(Batch);
    AssetSet *callers_used = assets->used;
    assets->used = &batch->assets;
    SceneReader reader;
    scene_reader_start(&reader, assets, &batch->arena, error);
    if (document) {
        ARRAY_PUSH(&reader.json.documents, document);
    }
    bool was_read = json_is_array(array)
                        ? read_commands(&reader.json, array, false, &batch->commands)
                        : json_fail(&reader.json, array, NULL, "expected a list of commands, not %s",
                                    json_type_name(array));
    scene_reader_finish(&reader);
    assets->used = callers_used;
    if (!was_read) {
        batch_release(batch);
        return NULL;
    }
    batch->source = json_keep(&batch->arena, array);
    asset_set_add_all(callers_used, &batch->assets);
    return batch;
}

const Batch *batch_from_source(const char *text, size_t size, AssetLibrary *library, Error *error) {
    json_t *array = json_parse_stored(text, size, error);
    AssetLoader loader = {.library = library};
    const Batch *batch = array ? batch_read(NULL, array, &loader, error) : NULL;
    asset_loader_finish(&loader);
    json_decref(array);
    return batch;
}

const Batch *batch_retain(const Batch *batch) {
    if (batch) {
        refcount_retain(&batch->references);
    }
    return batch;
}

void batch_release(const Batch *batch) {
    if (batch && refcount_release(&batch->references)) {
        Batch *owned = (Batch *)batch;
        arena_free(&owned->arena);
        asset_set_free(&owned->assets);
        free(owned);
    }
}

bool batch_source_is_heavy(const json_t *array) {
    enum {
        MOST_LIGHT_COMMANDS = 256
    };
    static const char *const light_ops[] = {
        "remove", "set",   "impulse",      "force", "gravity", "add_joint", "remove_joint", "set_joint",
        "motor",  "input", "set_variable", "move",  "stop",    "character", "signal",       "timer"};
    static const char *const heavy_keys[] = {"shape", "texture", "material", "visual"};
    bool is_heavy = json_array_size(array) > MOST_LIGHT_COMMANDS;
    for (size_t i = 0; !is_heavy && i < json_array_size(array); i++) {
        const json_t *command = json_array_get(array, i);
        is_heavy = true;
        for (size_t j = 0; j < COUNT_OF(light_ops); j++) {
            is_heavy &= !text_equal(json_string_value(json_object_get(command, "op")), light_ops[j]);
        }
        for (size_t j = 0; j < COUNT_OF(heavy_keys); j++) {
            is_heavy |= json_has(command, heavy_keys[j]);
        }
    }
    return is_heavy;
}

bool batch_changes_stage(const Batch *batch) {
    const Command *const *commands = batch->commands.items;
    for (size_t i = 0; i < batch->commands.count; i++) {
        if (command_type(commands[i])->restage) {
            return true;
        }
    }
    return false;
}

const Stage *batch_stage_after(const Batch *batch, const Stage *stage, AssetLibrary *library, Error *error) {
    const Command *const *commands = batch->commands.items;
    stage_retain(stage);
    for (size_t i = 0; stage && i < batch->commands.count; i++) {
        const CommandType *type = command_type(commands[i]);
        if (type->restage) {
            const Stage *before = stage;
            stage = type->restage(commands[i], before, library, error);
            stage_release(before);
        }
    }
    return stage;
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
