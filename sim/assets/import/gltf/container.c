#include "sim/assets/import/gltf/container.h"

#include <math.h>

#include "sim/assets/geometry.h"
#include "sim/assets/import/gltf/survey.h"

// Blender marks its lights as required, though no mesh depends on them.
#define LIGHTS_EXTENSION "KHR_lights_punctual"

static const char *const read_extensions[] = {"EXT_mesh_gpu_instancing",
                                              "EXT_meshopt_compression",
                                              "EXT_texture_webp",
                                              "KHR_draco_mesh_compression",
                                              "KHR_materials_emissive_strength",
                                              "KHR_materials_pbrSpecularGlossiness",
                                              "KHR_materials_unlit",
                                              "KHR_mesh_quantization",
                                              "KHR_texture_transform",
                                              NULL};

static Cursor take_chunk(Cursor *file) {
    uint32_t size = cursor_u32(file);
    cursor_u32(file); // its type follows from its place
    const char *data = cursor_bytes(file, size);
    return (Cursor){.data = data, .size = data ? size : 0};
}

static bool split_glb(Cursor file, GltfContainer *container, Buffer *text, Cursor *binary, Error *error) {
    cursor_u32(&file); // "glTF"
    container->is_version_1 = cursor_u32(&file) == 1;
    uint32_t size = cursor_u32(&file);
    file.size = MAX(MIN(file.size, size), file.offset);
    Cursor json = take_chunk(&file);
    if (file.offset < file.size && !container->is_version_1) {
        *binary = take_chunk(&file);
    }
    if (file.failed) {
        return error_set(error, ERROR_INVALID, "the GLB file is cut short");
    }
    text_decode_file(json.data, json.size, text);
    return true;
}

// The specification lets an integer be written 24.0 or 2.4e1, which tinygltf refuses, and any number be too
// long for jansson's integers. So all are read as reals, and the whole ones are made integers here.
static json_t *with_integers(json_t *value) {
    const double largest = 0x1p53;
    double number = json_real_value(value);
    bool is_negative_zero = number == 0 && signbit(number);
    if (json_is_real(value) && number == floor(number) && fabs(number) <= largest && !is_negative_zero) {
        return json_integer((json_int_t)number);
    }
    for (size_t i = 0; i < json_array_size(value); i++) {
        json_array_set_new(value, i, with_integers(json_array_get(value, i)));
    }
    for (void *member = json_object_iter(value); member; member = json_object_iter_next(value, member)) {
        json_object_iter_set_new(value, member, with_integers(json_object_iter_value(member)));
    }
    return json_incref(value);
}

static json_t *parse(const Buffer *contents, GltfContainer *container, Cursor *binary, Error *error) {
    Buffer text = {0};
    if (!text_starts_with(contents->data, "glTF")) {
        text_decode_file(contents->data, contents->size, &text);
    } else if (!split_glb((Cursor){.data = contents->data, .size = contents->size}, container, &text, binary,
                          error)) {
        return NULL;
    }
    json_error_t fault;
    json_t *read = json_loadb(buffer_text(&text), text.size,
                              JSON_DISABLE_EOF_CHECK | JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &fault);
    json_t *root = with_integers(read);
    json_decref(read);
    buffer_free(&text);
    if (!root) {
        error_set(error, ERROR_INVALID,
                  "cannot be read as glTF: its contents are damaged, or in another format (line %d: %s)",
                  fault.line, fault.text);
    }
    return root;
}

static bool check_version(const json_t *root, GltfContainer *container, Error *error) {
    const json_t *version = json_object_get(json_object_get(root, "asset"), "version");
    const char *text = json_is_string(version) ? json_string_value(version) : "";
    container->is_version_1 |= text_starts_with(text, "1") || json_is_object(json_object_get(root, "meshes"));
    return container->is_version_1 || text_starts_with(text, "2") ||
           error_set(error, ERROR_INVALID, "not glTF 2.0: its \"asset\" states the version \"%.20s\"", text);
}

static bool check_extensions(const json_t *root, TextList *warnings, Error *error) {
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(root, "extensionsRequired"), i, item) {
        const char *name = json_string_value(item);
        if (name && !text_is_one_of(name, read_extensions) && !text_equal(name, LIGHTS_EXTENSION)) {
            return error_set(error, ERROR_INVALID,
                             "it requires the glTF extension %.100s%s, which is not read", name,
                             text_equal(name, "KHR_texture_basisu") ? " (KTX2 textures)" : "");
        }
    }
    json_array_foreach(json_object_get(root, "extensionsUsed"), i, item) {
        const char *name = json_string_value(item);
        if (name && !text_is_one_of(name, read_extensions)) {
            text_list_add_once(warnings, "its extension %.100s is left out", name);
        }
    }
    return true;
}

static json_t *extension_of(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}

// tinygltf knows only a few media types, and takes a data URI with any other for a path.
static bool retype_data_uri(json_t *object) {
    const char *uri = json_string_value(json_object_get(object, "uri"));
    const char *data = uri && text_starts_with(uri, "data:") ? strstr(uri, ";base64,") : NULL;
    if (data) {
        json_object_set_new(object, "uri", json_sprintf("data:application/octet-stream%s", data));
    }
    return data != NULL;
}

static bool fetch_buffer(const MeshImport *import, json_t *buffer, Cursor binary, Buffer *contents,
                         Error *error) {
    // It stands for what meshoptimizer will decode. tinygltf wants bytes for every buffer.
    if (json_is_true(json_object_get(extension_of(buffer, "EXT_meshopt_compression"), "fallback"))) {
        buffer_append_char(contents, 0);
        json_object_set_new(buffer, "byteLength", json_integer(1));
        return true;
    }
    const char *uri = json_string_value(json_object_get(buffer, "uri"));
    if (!uri) {
        buffer_append(contents, binary.size ? binary.data : "", binary.size);
    } else if (!import->read_other(import->context, uri, contents)) {
        return error_set(error, ERROR_INVALID, "its buffer %.200s cannot be found", uri);
    }
    size_t size = (size_t)json_integer_value(json_object_get(buffer, "byteLength"));
    if (contents->size < size) {
        return error_set(error, ERROR_INVALID, "%.200s is cut short: it has %zu bytes of %zu",
                         uri ? uri : "its binary chunk", contents->size, size);
    }
    buffer_truncate(contents, size);
    return true;
}

static bool fetch_buffers(GltfContainer *container, const MeshImport *import, json_t *root, Cursor binary,
                          Error *error) {
    size_t i;
    json_t *buffer;
    json_array_foreach(json_object_get(root, "buffers"), i, buffer) {
        ARRAY_PUSH(&container->buffers, (Buffer){0});
        if (retype_data_uri(buffer)) {
            continue;
        }
        if (!fetch_buffer(import, buffer, i == 0 ? binary : (Cursor){0}, &container->buffers.items[i],
                          error)) {
            return false;
        }
        json_object_set_new(buffer, "uri", json_sprintf(GLTF_BUFFER_NAME "%zu", i));
    }
    return true;
}

// tinygltf refuses indices that have no buffer view, as Draco's never do. Its stream holds the triangles.
static void drop_draco_indices(json_t *mesh) {
    size_t i;
    json_t *primitive;
    json_array_foreach(json_object_get(mesh, "primitives"), i, primitive) {
        if (extension_of(primitive, "KHR_draco_mesh_compression")) {
            json_object_del(primitive, "indices");
        }
    }
}

// Such as one with null, which JavaScript writes for NaN.
static void drop_broken_transforms(json_t *node, TextList *warnings) {
    static const char *const keys[] = {"matrix", "translation", "rotation", "scale"};
    for (size_t key = 0; key < COUNT_OF(keys); key++) {
        size_t i;
        json_t *number;
        json_array_foreach(json_object_get(node, keys[key]), i, number) {
            if (!json_is_number(number)) {
                text_list_add_once(
                    warnings, "a node's %s holds something other than a number, and is left out", keys[key]);
                json_object_del(node, keys[key]);
            }
        }
    }
}

static void mend(json_t *root, TextList *warnings) {
    size_t i;
    json_t *item;
    json_array_foreach(json_object_get(root, "images"), i, item) {
        retype_data_uri(item);
    }
    json_array_foreach(json_object_get(root, "meshes"), i, item) {
        drop_draco_indices(item);
    }
    json_array_foreach(json_object_get(root, "nodes"), i, item) {
        drop_broken_transforms(item, warnings);
    }
}

bool gltf_container_open(GltfContainer *container, const MeshImport *import, TextList *warnings,
                         Error *error) {
    Cursor binary = {0};
    json_t *root = parse(import->contents, container, &binary, error);
    bool ok = root && check_version(root, container, error);
    if (ok && !container->is_version_1) {
        ok = check_extensions(root, warnings, error) &&
             model_check_triangle_count(gltf_count_triangles(root), &import->limits, error) &&
             fetch_buffers(container, import, root, binary, error);
        mend(root, warnings);
        container->json = ok ? json_dumps(root, JSON_COMPACT) : NULL;
    }
    json_decref(root);
    return ok;
}

void gltf_container_free(GltfContainer *container) {
    for (size_t i = 0; i < container->buffers.count; i++) {
        buffer_free(&container->buffers.items[i]);
    }
    ARRAY_FREE(&container->buffers);
    free(container->json);
}
