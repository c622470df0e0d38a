#include "sim/formats/command_batch.h"

#include "sim/definitions/stage.h"
#include "sim/formats/command_json.h"
#include "sim/formats/restage.h"

const CommandBatch *batch_read(const JsonDocument *document, json_t *array, AssetLoader *assets,
                               Error *error) {
    CommandBatch *batch = NEW(CommandBatch);
    AssetSet *callers_used = assets->used;
    assets->used = &batch->assets;
    SceneReader reader;
    scene_reader_start(&reader, assets, &batch->arena, error);
    if (document) {
        ARRAY_PUSH(&reader.json.documents, document);
    }
    bool was_read = command_read_list(&reader.json, array, &batch->commands);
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

const CommandBatch *batch_from_source(const char *text, size_t size, AssetLibrary *library, Error *error) {
    json_t *array = json_parse_stored(text, size, error);
    AssetLoader loader = {.library = library};
    const CommandBatch *batch = array ? batch_read(NULL, array, &loader, error) : NULL;
    asset_loader_finish(&loader);
    json_decref(array);
    return batch;
}

const CommandBatch *batch_of_commands(const World *world, const Command *const *commands, size_t count,
                                      Error *error) {
    json_t *array = commands_to_json(world, commands, count, error);
    AssetLoader loader = {.library = world->scene->library};
    const CommandBatch *batch = array ? batch_read(NULL, array, &loader, error) : NULL;
    asset_loader_finish(&loader);
    json_decref(array);
    return batch;
}

bool batch_apply(World *world, const CommandBatch *batch, Error *error) {
    return world_apply(world, batch->commands.items, batch->commands.count, error);
}

const CommandBatch *batch_retain(const CommandBatch *batch) {
    if (batch) {
        refcount_retain(&batch->references);
    }
    return batch;
}

void batch_release(const CommandBatch *batch) {
    if (batch && refcount_release(&batch->references)) {
        CommandBatch *owned = (CommandBatch *)batch;
        arena_free(&owned->arena);
        asset_set_free(&owned->assets);
        free(owned);
    }
}

static bool is_light(const json_t *command) {
    const CommandFormat *format = command_named(json_member_text(command, "op"));
    if (!format || !format->is_light) {
        return false;
    }
    for (const char *const *key = format->heavy_keys; key && *key; key++) {
        if (json_has(command, *key)) {
            return false;
        }
    }
    return true;
}

bool batch_source_is_heavy(const json_t *array) {
    enum {
        MOST_LIGHT_COMMANDS = 256
    };
    bool is_heavy = json_array_size(array) > MOST_LIGHT_COMMANDS;
    for (size_t i = 0; !is_heavy && i < json_array_size(array); i++) {
        is_heavy = !is_light(json_array_get(array, i));
    }
    return is_heavy;
}

bool batch_changes_stage(const CommandBatch *batch) {
    const Command *const *commands = batch->commands.items;
    for (size_t i = 0; i < batch->commands.count; i++) {
        if (commands[i]->type->restage) {
            return true;
        }
    }
    return false;
}

const Stage *batch_stage_after(const CommandBatch *batch, const Stage *stage, AssetLibrary *library,
                               Error *error) {
    const Command *const *commands = batch->commands.items;
    json_t *source = json_deep_copy(source_json(stage->source));
    for (size_t i = 0; i < batch->commands.count; i++) {
        const CommandType *type = commands[i]->type;
        if (type->restage && !type->restage(commands[i], source, library, error)) {
            json_decref(source);
            return NULL;
        }
    }
    return stage_from_change(stage, source, library, error);
}
