#include "render_offscreen/export/glb_file.h"

#include "base/attempt.h"
#include "base/hash.h"
#include "base/json_writer.h"
#include "base/memory_reserve.h"
#include "base/version.h"

GlbFile glb_file_create(void) {
    return (GlbFile){json_pack("{s{ssss} si s[{s[]}]}", "asset", "version", "2.0", "generator",
                               "Orrery " ORRERY_VERSION, "scene", 0, "scenes", "nodes")};
}

void glb_file_free(GlbFile *file) {
    json_decref(file->root);
    buffer_free(&file->binary);
    map_free(&file->known);
}

bool glb_has_room(GlbFile *file, size_t bytes) {
    file->is_short_of_memory =
        file->is_short_of_memory || !memory_check(NULL) || !memory_check_large(bytes, NULL);
    return !file->is_short_of_memory;
}

// For so many more bytes, and their padding.
static bool make_room(GlbFile *file, Buffer *buffer, size_t bytes) {
    file->is_short_of_memory = file->is_short_of_memory || !memory_try_reserve(buffer, bytes + 4);
    return !file->is_short_of_memory;
}

static void pad(Buffer *bytes, char filler) {
    while (bytes->size % 4 != 0) {
        buffer_append_char(bytes, filler);
    }
}

static void put_chunk(const char type[4], const Buffer *bytes, Buffer *out) {
    buffer_put_u32(out, (uint32_t)bytes->size);
    buffer_append(out, type, 4);
    buffer_append(out, bytes->data, bytes->size);
}

typedef struct JsonChunk {
    json_t *root;
    Buffer text;
} JsonChunk;

static void write_json(void *context) {
    JsonChunk *chunk = context;
    jw_tree(&(JsonWriter){.out = &chunk->text}, NULL, chunk->root);
    pad(&chunk->text, ' ');
}

static bool put_file(GlbFile *file, const Buffer *text, Buffer *out, Error *error) {
    const size_t header_size = 12;
    const size_t chunk_header_size = 8;
    size_t size = header_size + chunk_header_size + text->size +
                  (file->binary.size ? chunk_header_size + file->binary.size : 0);
    if (size > UINT32_MAX) {
        return error_set(error, ERROR_LIMIT, "a GLB file holds at most 4 GiB: export fewer ticks or bodies");
    }
    if (!make_room(file, out, size)) {
        return memory_fail(error);
    }
    buffer_append_text(out, "glTF");
    buffer_put_u32(out, 2);
    buffer_put_u32(out, (uint32_t)size);
    put_chunk("JSON", text, out);
    if (file->binary.size > 0) {
        put_chunk("BIN", &file->binary, out);
    }
    return true;
}

bool glb_file_write(GlbFile *file, Buffer *out, Error *error) {
    if (file->is_short_of_memory) {
        return memory_fail(error);
    }
    json_object_del(file->root, GLB_SCRATCH_LIST);
    pad(&file->binary, 0);
    if (file->binary.size > 0) {
        glb_append(file, "buffers", json_pack("{sI}", "byteLength", (json_int_t)file->binary.size));
    }
    JsonChunk chunk = {file->root};
    bool written = attempt_run(write_json, &chunk, NULL, error) && put_file(file, &chunk.text, out, error);
    buffer_free(&chunk.text);
    return written;
}

static json_t *list_in(json_t *object, const char *key) {
    if (!json_has(object, key)) {
        json_object_set_new(object, key, json_array());
    }
    return json_object_get(object, key);
}

int glb_append(GlbFile *file, const char *list, json_t *item) {
    json_t *items = list_in(file->root, list);
    json_array_append_new(items, item);
    return (int)json_array_size(items) - 1;
}

json_t *glb_item(const GlbFile *file, const char *list, int index) {
    return json_array_get(json_object_get(file->root, list), (size_t)index);
}

void glb_set_extension(GlbFile *file, json_t *object, const char *name, json_t *value) {
    if (glb_recall(file, "extension", name, strlen(name)) < 0) {
        glb_remember(file, "extension", name, strlen(name),
                     glb_append(file, "extensionsUsed", json_string(name)));
    }
    if (!json_has(object, "extensions")) {
        json_object_set_new(object, "extensions", json_object());
    }
    json_object_set_new(json_object_get(object, "extensions"), name, value);
}

typedef struct KnownKey {
    Hash kind;
    Digest content;
} KnownKey;

int glb_recall(const GlbFile *file, const char *kind, const void *key, size_t size) {
    KnownKey known = {hash_string(0, kind), digest_of(key, size)};
    return (int)(intptr_t)map_get(&file->known, &known, sizeof known) - 1;
}

int glb_remember(GlbFile *file, const char *kind, const void *key, size_t size, int index) {
    KnownKey known = {hash_string(0, kind), digest_of(key, size)};
    map_put(&file->known, &known, sizeof known, (const void *)((intptr_t)index + 1));
    return index;
}

int glb_add_view(GlbFile *file, const void *bytes, size_t size, int target) {
    pad(&file->binary, 0);
    json_t *view = json_pack("{si sI sI}", "buffer", 0, "byteOffset", (json_int_t)file->binary.size,
                             "byteLength", (json_int_t)size);
    if (target) {
        json_object_set_new(view, "target", json_integer(target));
    }
    if (make_room(file, &file->binary, size)) {
        buffer_append(&file->binary, bytes, size);
    }
    return glb_append(file, "bufferViews", view);
}

int glb_add_accessor(GlbFile *file, const void *values, int component_type, size_t count, size_t width,
                     int target) {
    static const char *const types[] = {
        [1] = "SCALAR", [2] = "VEC2", [3] = "VEC3", [4] = "VEC4", [16] = "MAT4"};
    int view =
        glb_add_view(file, values, count * width * (component_type == GLB_UNSIGNED_SHORT ? 2 : 4), target);
    return glb_append(file, "accessors",
                      json_pack("{si si sI ss}", "bufferView", view, "componentType", component_type, "count",
                                (json_int_t)count, "type", types[width]));
}

int glb_add_bounded_accessor(GlbFile *file, const float *values, size_t count, size_t width, int target) {
    int index = glb_add_accessor(file, values, GLB_FLOAT, count, width, target);
    json_t *accessor = glb_item(file, "accessors", index);
    for (size_t component = 0; component < width; component++) {
        float low = values[component];
        float high = low;
        for (size_t i = component; i < count * width; i += width) {
            low = MIN(low, values[i]);
            high = MAX(high, values[i]);
        }
        json_array_append_new(list_in(accessor, "min"), json_of_float(low));
        json_array_append_new(list_in(accessor, "max"), json_of_float(high));
    }
    return index;
}

int glb_add_node(GlbFile *file, int parent, const char *name, NodeTransform transform) {
    Quat rotation = quat_normalize(transform.rotation);
    int index =
        glb_append(file, "nodes",
                   json_pack("{so* so so so}", "name", name ? json_string(name) : NULL, "translation",
                             json_of_floats(&transform.translation.x, 3), "rotation",
                             json_of_floats(&rotation.x, 4), "scale", json_of_floats(&transform.scale.x, 3)));
    json_t *siblings = parent < 0 ? list_in(glb_item(file, "scenes", 0), "nodes")
                                  : list_in(glb_item(file, "nodes", parent), "children");
    json_array_append_new(siblings, json_integer(index));
    return index;
}
