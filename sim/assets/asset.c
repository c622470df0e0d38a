#include "sim/assets/asset.h"

#include <string.h>

#include "base/metrics.h"
#include "sim/assets/geometry.h"
#include "sim/assets/image_formats.h"
#include "sim/assets/library.h"
#include "sim/assets/record.h"

typedef struct KindTraits {
    const char *name;
    bool (*decode)(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, Error *error);
    AssetKind dependency_kind; // 0 if it has none
} KindTraits;

static bool text_decode(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, Error *error) {
    (void)limits;
    record->asset.text = cursor_bytes(cursor, cursor->size);
    if (memchr(record->asset.text, 0, cursor->size)) {
        return error_set(error, ERROR_INVALID, "not a text file: it holds a NUL byte");
    }
    return true;
}

static const KindTraits kinds[] = {
    [ASSET_MODEL] = {"model", model_decode, ASSET_IMAGE},
    [ASSET_IMAGE] = {"image", image_decode, 0},
    [ASSET_TEXT] = {"text", text_decode, 0},
    [ASSET_HULL] = {"hull", hulls_decode, ASSET_MODEL},
    [ASSET_DECOMPOSITION] = {"decomposition", hulls_decode, ASSET_MODEL},
};

static Metric memory_metric = {.name = "orrery_memory_bytes",
                               .help = "Memory in use, by subsystem",
                               .kind = METRIC_GAUGE,
                               .labels = "subsystem=\"assets\""};

static bool kind_is_known(AssetKind kind) {
    return (size_t)kind < COUNT_OF(kinds) && kinds[kind].name;
}

const char *asset_kind_name(AssetKind kind) {
    return kind_is_known(kind) ? kinds[kind].name : "unknown";
}

static AssetRecord *record_of(const Asset *asset) {
    return (AssetRecord *)asset;
}

static void record_free(AssetRecord *record) {
    for (size_t i = 0; i < record->asset.dependency_count; i++) {
        asset_release(record->asset.dependencies[i]);
    }
    arena_free(&record->arena);
    free(record);
}

const Asset *asset_retain(const Asset *asset) {
    if (asset) {
        refcount_retain(&record_of(asset)->owners);
    }
    return asset;
}

void asset_release(const Asset *asset) {
    AssetRecord *record = record_of(asset);
    if (!asset || !refcount_release(&record->owners)) {
        return;
    }
    if (record->library) {
        asset_library_forget(record);
    }
    metric_add(&memory_metric, -(double)asset_memory_size(asset));
    record_free(record);
}

void asset_release_any(const void *asset) {
    asset_release(asset);
}

bool asset_is_shared(const Asset *asset) {
    return refcount_is_shared(&record_of(asset)->owners);
}

size_t asset_memory_size(const Asset *asset) {
    return asset->size + record_of(asset)->decoded_size;
}

static void free_constant(const void *memory) {
    free((void *)memory);
}

void asset_record_own(AssetRecord *record, const void *memory) {
    arena_defer(&record->arena, free_constant, memory);
}

bool asset_damaged(Error *error) {
    return error_set(error, ERROR_INVALID, "its stored bytes are damaged, or from a newer version");
}

Digest asset_id_of(AssetKind kind, const void *bytes, size_t size) {
    uint8_t tagged[1 + sizeof(Digest)] = {(uint8_t)kind};
    Digest content = digest_of(bytes, size);
    memcpy(tagged + 1, &content, sizeof content);
    return digest_of(tagged, sizeof tagged);
}

void asset_put_dependencies(Buffer *bytes, const Asset *const *dependencies, size_t count) {
    for (size_t i = 0; i < count; i++) {
        buffer_append(bytes, &dependencies[i]->id, sizeof(Digest));
    }
    buffer_put_u32(bytes, (uint32_t)count);
}

uint32_t asset_number_texture(AssetSet *textures, const Asset *image) {
    asset_set_add(textures, image);
    for (uint32_t i = 0; image && i < textures->count; i++) {
        if (digest_equal(textures->items[i]->id, image->id)) {
            return i + 1;
        }
    }
    return 0;
}

// Shortens `cursor` to the bytes before the dependencies.
static bool take_dependencies(AssetRecord *record, Cursor *cursor, AssetLibrary *library,
                              const AssetSet *at_hand, Error *error) {
    AssetKind kind = kinds[record->asset.kind].dependency_kind;
    uint32_t count;
    if (!kind) {
        return true;
    }
    if (cursor->size < sizeof count) {
        return asset_damaged(error);
    }
    cursor->size -= sizeof count;
    memcpy(&count, cursor->data + cursor->size, sizeof count);
    if (count > cursor->size / sizeof(Digest)) {
        return asset_damaged(error);
    }
    cursor->size -= count * sizeof(Digest);

    const Digest *ids = (const Digest *)(cursor->data + cursor->size);
    const Asset **dependencies = arena_allocate(&record->arena, count, sizeof(const Asset *));
    record->asset.dependencies = dependencies;
    for (uint32_t i = 0; i < count; i++) {
        const Asset *known = at_hand ? asset_set_find(at_hand, ids[i]) : NULL;
        dependencies[i] = known ? asset_retain(known) : asset_library_get_kind(library, ids[i], kind, error);
        if (!dependencies[i]) {
            return false;
        }
        record->asset.dependency_count++;
    }
    return true;
}

static bool check_limits(const Asset *asset, const WorldLimits *limits, Error *error) {
    for (size_t i = 0; i < asset->dependency_count; i++) {
        if (!check_limits(asset->dependencies[i], limits, error)) {
            return false;
        }
    }
    const Image *image = asset->image;
    if (image && !image->is_placeholder) {
        return image_check_size(image->width, image->height, limits, error);
    }
    return !asset->model || model_check_size(asset->model, limits, error);
}

const Asset *asset_if_within_limits(const Asset *asset, const AssetLibrary *library, Error *error) {
    if (!check_limits(asset, &asset_library_limits(library)->world, error)) {
        asset_release(asset);
        return NULL;
    }
    return asset;
}

const Asset *asset_build(AssetLibrary *library, AssetKind kind, const char *name, Buffer *bytes,
                         const AssetSet *at_hand, Error *error) {
    if (!kind_is_known(kind)) {
        buffer_free(bytes);
        error_set(error, ERROR_INVALID, "asset kind %d is unknown to this version", (int)kind);
        return NULL;
    }
    Digest id = asset_id_of(kind, buffer_text(bytes), bytes->size);
    const Asset *known = library ? asset_library_find(library, id) : NULL;
    if (known) {
        buffer_free(bytes);
        return asset_if_within_limits(known, library, error);
    }

    AssetRecord *record = NEW(AssetRecord);
    Asset *asset = &record->asset;
    *asset =
        (Asset){.id = id, .kind = kind, .name = arena_copy_text(&record->arena, name), .size = bytes->size};
    asset->bytes = memory_resize(buffer_take(bytes), asset->size + 1, 1);
    asset_record_own(record, asset->bytes);

    Cursor cursor = {.data = asset->bytes, .size = asset->size};
    if (!take_dependencies(record, &cursor, library, at_hand, error) ||
        !kinds[kind].decode(record, &cursor, &asset_library_limits(library)->world, error)) {
        record_free(record);
        return NULL;
    }
    metric_add(&memory_metric, (double)asset_memory_size(asset));
    return library ? asset_library_adopt(library, record) : asset;
}

void asset_set_add(AssetSet *set, const Asset *asset) {
    if (!set || !asset || asset_set_find(set, asset->id)) {
        return;
    }
    for (size_t i = 0; i < asset->dependency_count; i++) {
        asset_set_add(set, asset->dependencies[i]);
    }
    ARRAY_PUSH(set, asset_retain(asset));
    map_put(&set->by_id, &asset->id, sizeof asset->id, asset);
}

void asset_set_add_all(AssetSet *set, const AssetSet *other) {
    for (size_t i = 0; i < other->count; i++) {
        asset_set_add(set, other->items[i]);
    }
}

const Asset *asset_set_find(const AssetSet *set, Digest id) {
    return map_get(&set->by_id, &id, sizeof id);
}

void asset_set_free(AssetSet *set) {
    for (size_t i = 0; i < set->count; i++) {
        asset_release(set->items[i]);
    }
    ARRAY_FREE(set);
    map_free(&set->by_id);
}
