#include <string.h>

#include "sim/assets/library.h"
#include "sim/assets/loading/loader.h"

enum {
    PIN_LENGTH = 33 // "#" and the id
};

bool asset_pin_parse(const char *reference, Digest *id, size_t *name_length) {
    size_t length = strlen(reference);
    Digest parsed;
    if (length < PIN_LENGTH || reference[length - PIN_LENGTH] != '#' ||
        !digest_parse(reference + length - PIN_LENGTH + 1, &parsed)) {
        return false;
    }
    if (id) {
        *id = parsed;
    }
    if (name_length) {
        *name_length = length - PIN_LENGTH;
    }
    return true;
}

char *asset_pin(const AssetLoader *loader, const char *reference, const Asset *asset) {
    size_t name_length;
    if (asset_pin_parse(reference, NULL, &name_length)) {
        return text_format("%.*s#%s", (int)name_length, reference, digest_text(asset->id).text);
    }
    char *name = file_name_resolve(loader->naming_file, reference);
    Buffer pin = {0};
    // A name on disk need not be UTF-8, but JSON must be.
    for (size_t at = 0, size = strlen(name); at < size;) {
        size_t length = text_decode_utf8(name + at, size - at, NULL);
        buffer_append(&pin, length ? name + at : "?", MAX(length, 1U));
        at += MAX(length, 1U);
    }
    buffer_printf(&pin, "#%s", digest_text(asset->id).text);
    free(name);
    return buffer_take(&pin);
}

static bool strip_pin(json_t *string, void *context) {
    (void)context;
    size_t name_length;
    if (asset_pin_parse(json_string_value(string), NULL, &name_length)) {
        json_string_setn_nocheck(string, json_string_value(string), name_length);
    }
    return true;
}

void asset_strip_pins(json_t *tree) {
    json_each_string(tree, strip_pin, NULL);
}

typedef struct Collection {
    AssetLibrary *library;
    AssetSet *set;
    Error *error;
} Collection;

static bool collect_pin(json_t *string, void *context) {
    Collection *collection = context;
    Digest id;
    size_t name_length;
    if (!asset_pin_parse(json_string_value(string), &id, &name_length)) {
        return true;
    }
    const Asset *asset = asset_library_get(collection->library, id, collection->error);
    if (!asset) {
        return error_prefix(collection->error, "%.*s", (int)name_length, json_string_value(string));
    }
    asset_set_add(collection->set, asset);
    asset_release(asset);
    return true;
}

bool asset_collect_pins(AssetLibrary *library, const json_t *tree, AssetSet *set, Error *error) {
    return json_each_string((json_t *)tree, collect_pin, &(Collection){library, set, error});
}
