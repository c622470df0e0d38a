#include "sim/assets/loading/loader.h"

#include "sim/assets/hulls.h"
#include "sim/assets/image.h"
#include "sim/assets/library.h"
#include "sim/assets/loading/derive.h"
#include "sim/assets/model_nodes.h"
#include "sim/assets/record.h"
#include "sim/assets/text_lines.h"

void asset_loader_finish(AssetLoader *loader) {
    size_t position = 0;
    for (const Asset *asset; (asset = map_next(&loader->loaded, &position));) {
        asset_release(asset);
    }
    map_free(&loader->loaded);
}

static void note_file(AssetLoader *loader, const char *name) {
    const FileSource *files = loader->files;
    char *path = loader->files_read && files->locate ? files->locate(files, name) : NULL;
    if (path) {
        text_list_add_once(loader->files_read, "%s", path);
        free(path);
    }
}

bool asset_loader_read_file(AssetLoader *loader, const char *name, Buffer *contents, Error *error) {
    if (!loader->files) {
        return error_set(error, ERROR_INVALID, "cannot read %s: only recorded assets can be used here", name);
    }
    note_file(loader, name);
    return loader->files->read(loader->files, name, contents, error);
}

static const Asset *recall(const AssetLoader *loader, AssetKind kind, const char *name) {
    char *key = text_format("%d %s", kind, name);
    const Asset *asset = asset_retain(map_get_text(&loader->loaded, key));
    free(key);
    return asset;
}

static void remember(AssetLoader *loader, const char *name, const Asset *asset) {
    if (asset) {
        char *key = text_format("%d %s", asset->kind, name);
        asset_release(map_put_text(&loader->loaded, key, asset_retain(asset)));
        free(key);
    }
}

static const Asset *text_load(AssetLibrary *library, const char *name, const Buffer *contents, Error *error) {
    Buffer text = {0};
    text_decode_lines(buffer_text(contents), contents->size, &text);
    return asset_build(library, ASSET_TEXT, name, &text, NULL, error);
}

static const Asset *decode_file(AssetLoader *loader, AssetKind kind, const char *name, const Buffer *contents,
                                Error *error) {
    if (kind == ASSET_IMAGE) {
        return image_asset_decode(loader->library, name, contents->data, contents->size, error);
    }
    if (kind == ASSET_TEXT) {
        return text_load(loader->library, name, contents, error);
    }
    return model_load(loader, name, contents, error);
}

static const Asset *load_file(AssetLoader *loader, AssetKind kind, const char *reference, Error *error) {
    char *name = file_name_resolve(loader->naming_file, reference);
    const Asset *asset = recall(loader, kind, name);
    if (!asset && kind == ASSET_MODEL && (asset = model_load_cached(loader, name))) {
        note_file(loader, name);
    }
    Buffer contents = {0};
    if (!asset && kind == ASSET_MODEL && !model_check_file_size(loader, name, error)) {
        note_file(loader, name);
        error_prefix(error, "%s", name);
    } else if (!asset && asset_loader_read_file(loader, name, &contents, error)) {
        asset = decode_file(loader, kind, name, &contents, error);
        if (!asset) {
            error_prefix(error, "%s", name);
        }
    }
    remember(loader, name, asset);
    buffer_free(&contents);
    free(name);
    return asset;
}

static bool is_hulls(AssetKind kind) {
    return kind == ASSET_HULL || kind == ASSET_DECOMPOSITION;
}

// A model and the hulls made from it each lead to the others.
static const Asset *convert(AssetLoader *loader, const Asset *asset, AssetKind kind, Error *error) {
    const Asset *source = asset->hulls && asset->kind != kind ? asset->hulls->model : asset;
    // Only a terrain makes these, and it stores none.
    if (source->model && source->model->primitive == MODEL_SPLATS) {
        asset_damaged(error);
        return NULL;
    }
    if (source->kind == kind) {
        return asset_retain(source);
    }
    if (!source->model || !is_hulls(kind)) {
        error_set(error, ERROR_INVALID, "%s is of the kind \"%s\", but \"%s\" is needed here", asset->name,
                  asset_kind_name(asset->kind), asset_kind_name(kind));
        return NULL;
    }
    DigestText id = digest_text(source->id);
    const Asset *hulls = recall(loader, kind, id.text);
    if (!hulls) {
        hulls = hulls_derive(loader, kind, source, error);
        remember(loader, id.text, hulls);
    }
    return hulls;
}

// Takes over `source`, a model or hulls. If that is the node already it stays, so recorded hulls are kept.
static const Asset *take_node(AssetLoader *loader, const Asset *source, const char *node, Error *error) {
    const Asset *model = convert(loader, source, ASSET_MODEL, error);
    const Asset *excerpt = model ? model_asset_of_node(loader->library, model, node, error) : NULL;
    bool is_same = excerpt && excerpt == model;
    if (excerpt) {
        remember(loader, digest_text(excerpt->id).text, excerpt);
    }
    asset_release(model);
    asset_release(is_same ? excerpt : source);
    return is_same ? source : excerpt;
}

// Takes one node of a glTF file (model_nodes.h), unless `node` is NULL.
static const Asset *load_node(AssetLoader *loader, AssetKind kind, const char *reference, const char *node,
                              Error *error) {
    Digest id;
    size_t name_length;
    const Asset *source = NULL;
    if (asset_pin_parse(reference, &id, &name_length)) {
        source = asset_library_get(loader->library, id, error);
        if (!source) {
            error_prefix(error, "%.*s", (int)name_length, reference);
        }
    } else if (*reference) {
        source = load_file(loader, is_hulls(kind) ? ASSET_MODEL : kind, reference, error);
    } else {
        error_set(error, ERROR_INVALID, "the file name is empty");
    }
    if (source && node) {
        source = take_node(loader, source, node, error);
    }
    const Asset *asset = source ? convert(loader, source, kind, error) : NULL;
    asset_release(source);
    asset_set_add(loader->used, asset);
    return asset;
}

const Asset *asset_load(AssetLoader *loader, AssetKind kind, const char *reference, Error *error) {
    return load_node(loader, kind, reference, NULL, error);
}

const Asset *texture_placeholder(AssetLoader *loader, const char *name, const Error *cause) {
    text_list_add_once(loader->warnings, "the texture %s is drawn as a placeholder: %s", name,
                       cause->message);
    const Asset *placeholder = image_asset_placeholder(loader->library, name);
    // Like all that the loader gives, it stays in the library until the loader is finished.
    remember(loader, digest_text(placeholder->id).text, placeholder);
    return placeholder;
}

static const Asset *asset_load_texture(AssetLoader *loader, const char *reference, Error *error) {
    Error cause;
    const Asset *asset = asset_load(loader, ASSET_IMAGE, reference, &cause);
    if (asset) {
        return asset;
    }
    bool is_bad_file = cause.kind == ERROR_NOT_FOUND || cause.kind == ERROR_INVALID;
    if (!is_bad_file || !loader->files || asset_pin_parse(reference, NULL, NULL)) {
        error_set(error, cause.kind, "%s", cause.message);
        return NULL;
    }
    char *name = file_name_resolve(loader->naming_file, reference);
    asset = texture_placeholder(loader, name, &cause);
    asset_set_add(loader->used, asset);
    free(name);
    return asset;
}

void asset_blame_reference(Error *error) {
    if (error && error->kind == ERROR_NOT_FOUND) {
        error->kind = ERROR_INVALID;
    }
}

static const char *reference_in(JsonReader *reader, json_t *object, const char *key) {
    json_t *node = json_object_get(object, key);
    if (!json_is_string(node)) {
        json_fail(reader, object, node ? key : NULL, "\"%s\" must be a file name", key);
    }
    return json_string_value(node);
}

static const Asset *pin_member(JsonReader *reader, const AssetLoader *loader, const Asset *asset,
                               json_t *object, const char *key) {
    if (!asset) {
        asset_blame_reference(reader->error);
        json_blame(reader, object, key);
        return NULL;
    }
    arena_defer(reader->arena, asset_release_any, asset);
    json_t *node = json_object_get(object, key);
    char *pin = asset_pin(loader, json_string_value(node), asset);
    // A tree that is pinned already may be shared between threads, and is left untouched.
    if (!text_equal(pin, json_string_value(node))) {
        json_string_set_nocheck(node, pin);
    }
    free(pin);
    return asset;
}

const Asset *asset_read(JsonReader *reader, AssetLoader *loader, AssetKind kind, json_t *object,
                        const char *key) {
    const char *reference = reference_in(reader, object, key);
    if (!reference) {
        return NULL;
    }
    const json_t *node = kind == ASSET_MODEL || is_hulls(kind) ? json_object_get(object, "node") : NULL;
    if (node && !json_is_string(node)) {
        json_fail(reader, object, "node", "expected a node's name, not %s", json_type_name(node));
        return NULL;
    }
    const Asset *asset = load_node(loader, kind, reference, json_string_value(node), reader->error);
    return pin_member(reader, loader, asset, object, key);
}

const Asset *asset_read_texture(JsonReader *reader, AssetLoader *loader, json_t *object, const char *key) {
    const char *reference = reference_in(reader, object, key);
    if (!reference) {
        return NULL;
    }
    return pin_member(reader, loader, asset_load_texture(loader, reference, reader->error), object, key);
}
