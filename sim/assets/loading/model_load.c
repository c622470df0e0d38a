// From a mesh file to a model: the importer or the cache, and then the textures.
//
// An import depends on the files that the mesh names too. So the cache has two entries: under the mesh's own
// content, the list of those files; and under the content of them all, the result.
#include <string.h>
#include <xxhash.h>

#include "base/memory_reserve.h"
#include "base/path.h"
#include "sim/assets/image.h"
#include "sim/assets/library.h"
#include "sim/assets/loading/derive.h"
#include "sim/assets/loading/file_search.h"
#include "sim/assets/loading/import_mesh.h"
#include "sim/assets/record.h"

typedef struct MeshLoad {
    AssetLoader *loader;
    const char *name;
    Digest mesh_key;
    Buffer references; // of the other files, as strings
    Buffer inputs;     // the mesh's key, then each other file's reference and content digest
    Error shortage;    // set if one of the other files did not fit in memory, and so passed for absent
} MeshLoad;

static char *replace_extension(const char *name, const char *extension) {
    const char *dot = strrchr(path_file_name(name), '.');
    return text_format("%.*s%s", (int)(dot ? (size_t)(dot - name) : strlen(name)), name, extension);
}

// Looks for a file that the mesh does not name, in place of one that it does.
static char *search_instead(const MeshLoad *load, const char *reference, const char *stem,
                            const char *extension, Buffer *contents) {
    AssetLoader *loader = load->loader;
    TextList *warnings = loader->warnings;
    char *guess = replace_extension(stem, extension);
    loader->warnings = NULL;
    char *found = file_search(loader, load->name, guess, contents, NULL);
    loader->warnings = warnings;
    if (found) {
        file_search_warn(loader, load->name, reference, found);
    }
    free(guess);
    return found;
}

static bool read_other(void *context, const char *reference, Buffer *contents) {
    MeshLoad *load = context;
    Error cause;
    char *found = file_search(load->loader, load->name, reference, contents, &cause);
    if (!found && cause.kind == ERROR_MEMORY) {
        load->shortage = cause;
        return false;
    }
    // People rename a mesh and its materials together.
    if (!found && path_has_extension(reference, ".mtl")) {
        found = search_instead(load, reference, path_file_name(load->name), ".mtl", contents);
    }
    bool exists = found != NULL;
    buffer_put_string(&load->references, reference);
    buffer_put_string(&load->inputs, reference);
    buffer_put_string(&load->inputs,
                      exists ? digest_text(digest_of(buffer_text(contents), contents->size)).text : "");
    free(found);
    return exists;
}

static void restart_inputs(MeshLoad *load) {
    buffer_truncate(&load->references, 0);
    buffer_truncate(&load->inputs, 0);
    buffer_append(&load->inputs, &load->mesh_key, sizeof load->mesh_key);
}

static Digest result_key(const MeshLoad *load) {
    return derived_key("mesh", digest_of(load->inputs.data, load->inputs.size));
}

static bool get_cached(MeshLoad *load, Buffer *result) {
    Buffer references = {0};
    restart_inputs(load);
    derived_cache_get(load->loader, load->mesh_key, &references);
    Cursor cursor = {.data = references.data, .size = references.size};
    while (cursor.offset < cursor.size && !cursor.failed) {
        Buffer contents = {0};
        read_other(load, cursor_string(&cursor), &contents);
        buffer_free(&contents);
    }
    buffer_free(&references);
    return derived_cache_get(load->loader, result_key(load), result);
}

static bool import_and_cache(MeshLoad *load, const Buffer *contents, Buffer *result, Error *error) {
    const FileSource *files = load->loader->files;
    MeshImport import = {mesh_format_of(load->name), contents, read_other, load,
                         asset_library_limits(load->loader->library)->world};
    restart_inputs(load);
    if (!(files->import_mesh ? files->import_mesh(&import, result, error)
                             : mesh_import(&import, result, error))) {
        return false;
    }
    if (load->shortage.kind != ERROR_NONE) {
        return false;
    }
    derived_cache_put(load->loader, result_key(load), result);
    if (load->references.size > 0) {
        derived_cache_put(load->loader, load->mesh_key, &load->references);
    }
    return true;
}

// People convert a texture to a format that programs read, and leave the mesh naming the old file.
static char *find_texture(const MeshLoad *load, const char *reference, Buffer *contents, Error *error) {
    static const char *const extensions[] = {".png", ".jpg", ".jpeg"};
    char *found = file_search(load->loader, load->name, reference, contents, error);
    for (size_t i = 0; i < COUNT_OF(extensions) && !image_is_file(contents->data, contents->size); i++) {
        Buffer converted = {0};
        char *other = path_has_extension(reference, extensions[i])
                          ? NULL
                          : search_instead(load, reference, reference, extensions[i], &converted);
        if (other) {
            free(found);
            buffer_free(contents);
            found = other;
            *contents = converted;
        }
    }
    return found;
}

// NULL only if memory runs out.
static const Asset *load_texture(const MeshLoad *load, Cursor *entry) {
    const char *reference = cursor_string(entry);
    size_t size;
    const void *bytes = cursor_blob(entry, &size);
    Buffer contents = {0};
    Error cause;
    char *name = NULL;
    if (size > 0) {
        name = text_format("%s (%s)", load->name, reference);
    } else {
        name = find_texture(load, reference, &contents, &cause);
        bytes = contents.data;
        size = contents.size;
    }
    const Asset *texture = name ? image_asset_decode(load->loader->library, name, bytes, size, &cause) : NULL;
    if (!texture && cause.kind != ERROR_MEMORY) {
        error_prefix(&cause, "named by %s", load->name);
        texture = texture_placeholder(load->loader, reference, &cause);
    }
    buffer_free(&contents);
    free(name);
    return texture;
}

// Turns the importer's result into the model's stored bytes, in place.
static const Asset *finish(const MeshLoad *load, Buffer *result, Error *error) {
    uint64_t model_size = UINT64_MAX;
    if (result->size >= sizeof model_size) {
        memcpy(&model_size, result->data + result->size - sizeof model_size, sizeof model_size);
    }
    if (model_size > result->size) {
        asset_damaged(error);
        return NULL;
    }
    Cursor cursor = {.data = result->data, .size = result->size, .offset = model_size};
    for (uint32_t left = cursor_count(&cursor, 5); left > 0; left--) {
        text_list_add_once(load->loader->warnings, "%s: %s", load->name, cursor_string(&cursor));
    }
    uint32_t count = cursor_count(&cursor, 10);
    const Asset **textures = NEW_ARRAY(const Asset *, count);
    bool has_all = true;
    for (uint32_t i = 0; i < count && has_all; i++) {
        textures[i] = load_texture(load, &cursor);
        has_all = textures[i] != NULL;
    }
    const Asset *model = NULL;
    if (has_all || memory_fail(error)) {
        buffer_truncate(result, model_size);
        asset_put_dependencies(result, textures, count);
        model = asset_build(load->loader->library, ASSET_MODEL, load->name, result, NULL, error);
    }
    for (uint32_t i = 0; i < count; i++) {
        asset_release(textures[i]);
    }
    free(textures);
    return model;
}

static bool check_importable(const char *name, const Buffer *contents, Error *error) {
    const char *unread = mesh_unread_format_of(name);
    if (unread) {
        return error_set(error, ERROR_INVALID, "%s files are not read; convert it to glTF", unread);
    }
    if (mesh_format_of(name) == MESH_UNKNOWN) {
        return error_set(error, ERROR_INVALID,
                         "a mesh must be an .obj, .gltf, .glb, .stl, .ply, .dae, .fbx or .3mf file");
    }
    if (contents->size == 0) {
        return error_set(error, ERROR_INVALID, "the file is empty");
    }
    if (text_starts_with(contents->data, "version https://git-lfs")) {
        return error_set(error, ERROR_INVALID, "this is a Git LFS pointer, not the mesh; run `git lfs pull`");
    }
    return true;
}

// With no `contents`, only the cache can give the model.
static const Asset *obtain(AssetLoader *loader, const char *name, Digest digest, const Buffer *contents,
                           Error *error) {
    char *job = text_format("files of mesh format %d", mesh_format_of(name));
    MeshLoad load = {.loader = loader, .name = name, .mesh_key = derived_key(job, digest)};
    Buffer result = {0};
    const Asset *model = NULL;
    bool is_imported =
        get_cached(&load, &result) || (contents && import_and_cache(&load, contents, &result, error));
    if (load.shortage.kind != ERROR_NONE) {
        error_set(error, load.shortage.kind, "%s", load.shortage.message);
    } else if (is_imported) {
        model = finish(&load, &result, error);
    }
    buffer_free(&result);
    buffer_free(&load.references);
    buffer_free(&load.inputs);
    free(job);
    return model;
}

const Asset *model_load(AssetLoader *loader, const char *name, const Buffer *contents, Error *error) {
    if (!check_importable(name, contents, error)) {
        return NULL;
    }
    return obtain(loader, name, digest_of(contents->data, contents->size), contents, error);
}

static bool hash_piece(void *state, const char *bytes, size_t size) {
    return XXH3_128bits_update(state, bytes, size) == XXH_OK;
}

// Gives what digest_of would.
static bool digest_file(const FileSource *files, const char *name, Digest *digest) {
    XXH3_state_t *state = XXH3_createState();
    ASSERT(state);
    XXH3_128bits_reset(state);
    bool is_read = files->scan(files, name, hash_piece, state);
    XXH128_canonical_t canonical;
    XXH128_canonicalFromHash(&canonical, XXH3_128bits_digest(state));
    memcpy(digest->bytes, canonical.digest, sizeof digest->bytes);
    XXH3_freeState(state);
    return is_read;
}

const Asset *model_load_cached(AssetLoader *loader, const char *name) {
    const FileSource *files = loader->files;
    Digest digest;
    if (!files || !files->scan || !digest_file(files, name, &digest)) {
        return NULL;
    }
    return obtain(loader, name, digest, NULL, NULL);
}
