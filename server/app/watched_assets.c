#include "server/app/watched_assets.h"

#include "sim/assets/hulls.h"
#include "sim/assets/image.h"
#include "sim/assets/library.h"

// Only loading a model tells which other files it names. The cache makes that quick.
static void find_paths(WatchedAsset *watched, AssetLibrary *library) {
    AssetLoader loader = {.library = library, .files = watched->source, .files_read = &watched->paths};
    if (watched->asset->kind == ASSET_MODEL) {
        asset_release(asset_load(&loader, ASSET_MODEL, watched->name, NULL));
        asset_loader_finish(&loader);
        return;
    }
    char *path = watched->source->locate(watched->source, watched->name);
    if (path) {
        text_list_add(&watched->paths, "%s", path);
        free(path);
    }
}

// Returns NULL if it is no pin.
static WatchedAsset *add_pin(WatchedAssets *assets, const char *pin, const FileSource *source,
                             TextList *paths) {
    Digest id;
    size_t name_length;
    const Asset *pinned =
        asset_pin_parse(pin, &id, &name_length) ? asset_library_find(assets->library, id) : NULL;
    if (!pinned) {
        return NULL;
    }
    WatchedAsset *watched = map_get(&assets->by_name, pin, name_length);
    if (!watched) {
        watched = NEW(WatchedAsset);
        watched->name = text_format("%.*s", (int)name_length, pin);
        watched->source = source;
        watched->asset = asset_retain(pinned->hulls ? pinned->hulls->model : pinned);
        find_paths(watched, assets->library);
        for (size_t i = 0; i < watched->paths.count; i++) {
            text_list_add(paths, "%s", watched->paths.items[i]);
        }
        ARRAY_PUSH(&assets->list, watched);
        map_put(&assets->by_name, pin, name_length, watched);
    }
    watched->is_decomposed = watched->is_decomposed || pinned->kind == ASSET_DECOMPOSITION;
    asset_release(pinned);
    return watched;
}

void watched_assets_add(WatchedAssets *assets, const json_t *tree, const FileSource *source,
                        TextList *paths) {
    if (json_is_string(tree)) {
        add_pin(assets, json_string_value(tree), source, paths);
    }
    for (size_t i = 0; i < json_array_size(tree); i++) {
        watched_assets_add(assets, json_array_get(tree, i), source, paths);
    }
    const char *rules_pin = json_string_value(json_object_get(json_object_get(tree, "rules"), "file"));
    WatchedAsset *rules = rules_pin ? add_pin(assets, rules_pin, source, paths) : NULL;
    if (rules) {
        rules->is_rules = true;
    }
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)tree, key, member) {
        watched_assets_add(assets, member, source, paths);
    }
}

void watched_assets_clear(WatchedAssets *assets) {
    for (size_t i = 0; i < assets->list.count; i++) {
        WatchedAsset *watched = assets->list.items[i];
        asset_change_free(&(AssetChange){watched->asset, watched->reload});
        text_list_free(&watched->paths);
        free(watched->name);
        free(watched);
    }
    ARRAY_FREE(&assets->list);
    map_free(&assets->by_name);
    *assets = (WatchedAssets){.library = assets->library};
}

bool watched_asset_uses(const WatchedAsset *watched, const char *path) {
    for (size_t i = 0; i < watched->paths.count; i++) {
        if (text_equal(watched->paths.items[i], path)) {
            return true;
        }
    }
    return false;
}

static size_t count_placeholders(const Asset *asset) {
    size_t count = 0;
    for (size_t i = 0; i < asset->dependency_count; i++) {
        const Image *image = asset->dependencies[i]->image;
        count += image && image->is_placeholder;
    }
    return count;
}

static json_t *reload_command(const WatchedAsset *watched) {
    if (watched->is_rules) {
        return json_pack("{s:s, s:{s:s}}", "op", "set_rules", "rules", "file", watched->name);
    }
    json_t *command = json_pack("{s:s, s:s, s:s}", "op", "reload", "file", watched->name, "kind",
                                asset_kind_name(watched->asset->kind));
    if (watched->is_decomposed) {
        json_object_set_new(command, "decompose", json_true());
    }
    return command;
}

static const CommandBatch *read_reload(const WatchedAsset *watched, AssetLoader *loader, Error *error) {
    json_t *commands = json_pack("[o]", reload_command(watched));
    const CommandBatch *batch = batch_read(NULL, commands, loader, error);
    json_decref(commands);
    return batch;
}

static bool read_change(const WatchedAsset *watched, AssetLoader *loader, AssetChange *change, Error *error) {
    change->asset = asset_load(loader, watched->asset->kind, watched->name, error);
    if (!change->asset || digest_equal(change->asset->id, watched->asset->id)) {
        return change->asset != NULL;
    }
    if (count_placeholders(change->asset) > count_placeholders(watched->asset)) {
        return error_set(error, ERROR_INVALID, "one of its textures is missing or broken");
    }
    change->reload = read_reload(watched, loader, error);
    return change->reload != NULL;
}

bool watched_asset_read(WatchedAsset *watched, AssetLibrary *library, AssetChange *change, TextList *warnings,
                        Error *error) {
    *change = (AssetChange){0};
    AssetLoader loader = {
        .library = library, .files = watched->source, .warnings = warnings, .files_read = &watched->paths};
    bool is_read = read_change(watched, &loader, change, error);
    asset_loader_finish(&loader);
    if (!is_read) {
        asset_change_free(change);
    }
    return is_read;
}

void watched_asset_accept(WatchedAsset *watched, const AssetChange *change) {
    asset_change_free(&(AssetChange){watched->asset, watched->reload});
    watched->asset = asset_retain(change->asset);
    watched->reload = batch_retain(change->reload);
}

void asset_change_free(AssetChange *change) {
    asset_release(change->asset);
    batch_release(change->reload);
    *change = (AssetChange){0};
}

const CommandBatch *watched_assets_reloads(const WatchedAssets *assets) {
    json_t *commands = json_array();
    for (size_t i = 0; i < assets->list.count; i++) {
        const CommandBatch *reload = assets->list.items[i]->reload;
        if (reload) {
            json_array_append_new(commands, json_deep_copy(json_array_get(reload->source, 0)));
        }
    }
    AssetLoader loader = {.library = assets->library};
    const CommandBatch *batch =
        json_array_size(commands) > 0 ? batch_read(NULL, commands, &loader, NULL) : NULL;
    asset_loader_finish(&loader);
    json_decref(commands);
    return batch;
}
