#include "sim/formats/scene_reader.h"

#include "sim/definitions/body.h"
#include "sim/definitions/look.h"

enum {
    MOST_WARNINGS = 100
};

void scene_reader_start(SceneReader *reader, AssetLoader *assets, Arena *arena, Error *error) {
    *reader = (SceneReader){
        .json = {.arena = arena, .error = error, .context = reader},
        .assets = assets,
        .main_file = assets->naming_file,
    };
}

static void release_all(Map *map, void (*release)(const void *thing)) {
    size_t position = 0;
    for (const void *thing; (thing = map_next(map, &position));) {
        release(thing);
    }
    map_free(map);
}

void scene_reader_finish(SceneReader *reader) {
    reader->assets->naming_file = reader->main_file;
    ARRAY_FREE(&reader->json.documents);
    release_all(&reader->shapes, shape_release_any);
    release_all(&reader->looks, look_release_any);
    map_free(&reader->naming_files);
}

JsonReader *pinned_reader_start(PinnedReader *reader, AssetLibrary *library, Arena *arena, Error *error) {
    reader->loader = (AssetLoader){.library = library};
    scene_reader_start(&reader->scene_reader, &reader->loader, arena, error);
    return &reader->scene_reader.json;
}

void pinned_reader_finish(PinnedReader *reader) {
    scene_reader_finish(&reader->scene_reader);
    asset_loader_finish(&reader->loader);
}

// The included file that the first string in `tree` was written in, or NULL.
static const char *included_file_of(const SceneReader *reader, const json_t *tree) {
    if (reader->naming_files.count == 0 || json_is_string(tree)) {
        return map_get(&reader->naming_files, (const void *)&tree, sizeof(void *));
    }
    const char *file = NULL;
    const char *key;
    json_t *member;
    json_object_foreach((json_t *)tree, key, member) {
        file = file ? file : included_file_of(reader, member);
    }
    for (size_t i = 0; !file && i < json_array_size(tree); i++) {
        file = included_file_of(reader, json_array_get(tree, i));
    }
    return file;
}

AssetLoader *scene_reader_loader(JsonReader *reader, const json_t *object, const char *key) {
    SceneReader *scene_reader = scene_reader_of(reader);
    const char *file = included_file_of(scene_reader, json_object_get(object, key));
    scene_reader->assets->naming_file = file ? file : scene_reader->main_file;
    return scene_reader->assets;
}

Hash scene_reader_key(JsonReader *reader, const json_t *object) {
    const char *file = included_file_of(scene_reader_of(reader), object);
    char *text = json_tree_text(object);
    Hash key = hash_string(file ? hash_string(0, file) : 0, text);
    free(text);
    return key;
}

const Asset *scene_read_asset(JsonReader *reader, json_t *object, const char *key, AssetKind kind) {
    return asset_read(reader, scene_reader_loader(reader, object, key), kind, object, key);
}

const Asset *scene_read_texture(JsonReader *reader, json_t *object, const char *key) {
    return asset_read_texture(reader, scene_reader_loader(reader, object, key), object, key);
}

void scene_warn(JsonReader *reader, const json_t *node, const char *key, const char *format, ...) {
    TextList *warnings = scene_reader_of(reader)->assets->warnings;
    // Finding a place searches the document, so a warning for each of many bodies would take too long.
    if (!warnings || warnings->count >= MOST_WARNINGS) {
        return;
    }
    Buffer text = {0};
    json_place(reader, node, key, &text);
    buffer_append_text(&text, text.size > 0 ? ": " : "");
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    text_list_add_once(warnings, "%s", text.data);
    buffer_free(&text);
}

static bool read_floats(JsonReader *reader, const Field *field, json_t *object, int count, float *values) {
    return json_read_field(reader, &(Field){field->key, FIELD_FLOATS, .count = count, .range = SCENE_RANGE},
                           object, values);
}

bool scene_read_rotation(JsonReader *reader, const Field *field, json_t *object, void *target) {
    float q[4];
    if (!read_floats(reader, field, object, 4, q)) {
        return false;
    }
    if (q[0] == 0 && q[1] == 0 && q[2] == 0 && q[3] == 0) {
        return json_fail(reader, object, field->key,
                         "a quaternion cannot be zero; no rotation is [0, 0, 0, 1]");
    }
    *(Quat *)target = quat_normalize((Quat){q[0], q[1], q[2], q[3]});
    return true;
}

bool scene_read_euler_deg(JsonReader *reader, const Field *field, json_t *object, void *target) {
    if (json_object_get(object, "rotation")) {
        return json_fail(reader, object, field->key, "give \"rotation\" or \"%s\", not both", field->key);
    }
    float degrees[3];
    if (!read_floats(reader, field, object, 3, degrees)) {
        return false;
    }
    *(Quat *)target = quat_from_euler(degrees[0] * RADIANS_PER_DEGREE, degrees[1] * RADIANS_PER_DEGREE,
                                      degrees[2] * RADIANS_PER_DEGREE);
    return true;
}

bool scene_read_name(JsonReader *reader, const Field *field, json_t *object, void *target) {
    if (!json_read_field(reader, &(Field){field->key, FIELD_STRING}, object, target)) {
        return false;
    }
    return scene_name_is_valid(*(const char **)target) ||
           json_fail(reader, object, field->key, "a name has 1 to %d bytes and no control characters",
                     LONGEST_NAME_BYTES);
}

bool scene_expect_named(JsonReader *reader, json_t *object, const char *key) {
    json_t *things = json_object_get(object, key);
    if (!json_is_object(things)) {
        return json_fail(reader, object, key, "expected an object with a member for each name, not %s",
                         json_type_name(things));
    }
    const char *name;
    json_t *thing;
    json_object_foreach(things, name, thing) {
        if (!scene_name_is_valid(name)) {
            return json_fail(reader, things, name, "this is not a usable name");
        }
    }
    return true;
}

bool scene_read_direction(JsonReader *reader, const Field *field, json_t *object, void *target) {
    float v[3];
    if (!read_floats(reader, field, object, 3, v)) {
        return false;
    }
    Vec3 direction = vec3_make(v[0], v[1], v[2]);
    if (vec3_is_zero(direction)) {
        return json_fail(reader, object, field->key, "a direction cannot be zero");
    }
    *(Vec3 *)target = vec3_normalize(direction);
    return true;
}
