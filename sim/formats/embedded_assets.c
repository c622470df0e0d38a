#include "sim/formats/embedded_assets.h"

#include "base/base64.h"
#include "base/memory_reserve.h"
#include "base/text.h"
#include "sim/assets/loading/loader.h"

static json_t *asset_json(const Asset *asset) {
    Buffer data = {0};
    base64_encode(asset->bytes, asset->size, &data);
    char *name = text_printable(asset->name, false);
    json_t *entry = json_pack("{ss ss ss}", "name", name, "kind", asset_kind_name(asset->kind), "data",
                              buffer_text(&data));
    free(name);
    buffer_free(&data);
    return entry;
}

bool embedded_assets_add(json_t *scene, AssetLibrary *library, Error *error) {
    AssetSet assets = {0};
    bool is_collected = asset_collect_pins(library, scene, &assets, error);
    if (is_collected && assets.count > 0) {
        json_t *list = json_array();
        for (size_t i = 0; i < assets.count && is_collected; i++) {
            // Base64 is a third longer, and is held in a growing buffer and in the tree.
            is_collected = memory_check_large(4 * assets.items[i]->size, error);
            if (is_collected) {
                json_array_append_new(list, asset_json(assets.items[i]));
            }
        }
        json_object_set_new(scene, EMBEDDED_ASSETS_KEY, list);
    }
    asset_set_free(&assets);
    return is_collected;
}

static bool read_asset(JsonReader *reader, json_t *entry, AssetLibrary *library) {
    AssetKind kind = ASSET_MODEL;
    while (kind <= ASSET_DECOMPOSITION &&
           !text_equal(asset_kind_name(kind), json_member_text(entry, "kind"))) {
        kind++;
    }
    Buffer bytes = {0};
    const Asset *asset = NULL;
    if (kind > ASSET_DECOMPOSITION || !base64_decode(json_member_text(entry, "data"), &bytes)) {
        error_set(reader->error, ERROR_INVALID,
                  "expected a \"kind\" and its \"data\" in base64, as Orrery saved them");
    } else {
        asset = asset_library_restore(library, kind, json_member_text(entry, "name"), buffer_text(&bytes),
                                      bytes.size, reader->error);
    }
    buffer_free(&bytes);
    arena_defer(reader->arena, asset_release_any, asset);
    return asset != NULL;
}

bool embedded_assets_read(JsonReader *reader, json_t *scene, AssetLibrary *library) {
    json_t *list = json_object_get(scene, EMBEDDED_ASSETS_KEY);
    if (list && !json_is_array(list)) {
        return json_fail(reader, scene, EMBEDDED_ASSETS_KEY, "expected a list");
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_asset(reader, json_array_get(list, i), library)) {
            error_prefix(reader->error, "entry %zu", i);
            return json_blame(reader, scene, EMBEDDED_ASSETS_KEY);
        }
    }
    json_object_del(scene, EMBEDDED_ASSETS_KEY);
    return true;
}
