#include "sim/formats/include.h"

#include "sim/formats/embedded_assets.h"
#include "sim/formats/mjcf/mjcf.h"
#include "sim/formats/robot_file.h"

enum {
    MOST_INCLUDED_FILES = 256
};

typedef struct Merge {
    JsonReader *reader;
    json_t *result;
    TextList seen;
    ARRAY(const char *) open; // the files that are being included, outermost first
} Merge;

static void merge_member(json_t *result, const char *key, json_t *value) {
    static const char *const joined[] = {
        "bodies",  "robots", "joints", "place",           "commands",          "views",
        "lights",  "models", "hud",    "gravity_sources", "characters",        "keyframes",
        "sensors", "gaits",  "clips",  "bones",           EMBEDDED_ASSETS_KEY, NULL};
    static const char *const named[] = {"templates", "surfaces", "variables", "materials",
                                        "textures",  "shaders",  "presets",   NULL};
    json_t *earlier = json_object_get(result, key);
    if (text_is_one_of(key, joined) && json_is_array(earlier) && json_is_array(value)) {
        // The scene's own first view stays the default one.
        bool later_first = text_equal(key, "views");
        json_t *both = json_copy(later_first ? value : earlier);
        json_array_extend(both, later_first ? earlier : value);
        json_object_set_new(result, key, both);
    } else if (text_is_one_of(key, named) && json_is_object(earlier) && json_is_object(value)) {
        json_t *both = json_copy(earlier);
        json_object_update(both, value);
        json_object_set_new(result, key, both);
    } else {
        json_object_set(result, key, value);
    }
}

typedef struct Naming {
    Map *naming_files;
    const char *file;
} Naming;

static bool note_naming_file(json_t *string, void *context) {
    const Naming *naming = context;
    map_put(naming->naming_files, (const void *)&string, sizeof(void *), naming->file);
    return true;
}

static void free_document(const void *document) {
    json_document_free((JsonDocument *)document);
}

static const JsonDocument *read_document(JsonReader *reader, const json_t *path, const char *name) {
    SceneReader *scene_reader = scene_reader_of(reader);
    JsonDocument *document = arena_allocate(reader->arena, 1, sizeof *document);
    Buffer bytes = {0};
    bool was_read = (asset_loader_read_file(scene_reader->assets, name, &bytes, reader->error) ||
                     json_blame(reader, path, NULL)) &&
                    json_document_parse(document, name, buffer_text(&bytes), bytes.size, reader->error);
    buffer_free(&bytes);
    if (!was_read) {
        return NULL;
    }
    arena_defer(reader->arena, free_document, document);
    ARRAY_PUSH(&reader->documents, document);
    json_each_string(document->root, note_naming_file,
                     &(Naming){&scene_reader->naming_files, document->name});
    if (!json_is_object(document->root)) {
        json_fail(reader, path, NULL, "%s holds %s, not a scene", name, json_type_name(document->root));
        return NULL;
    }
    return document;
}

static bool merge_scene(Merge *merge, json_t *scene, const char *file);

static bool merge_mjcf(Merge *merge, const json_t *path, const char *name) {
    JsonReader *reader = merge->reader;
    AssetLoader *loader = scene_reader_of(reader)->assets;
    const char *naming_file = loader->naming_file;
    loader->naming_file = NULL;
    XmlElement *root = robot_file_parse(loader, name, reader->arena, reader->error);
    loader->naming_file = naming_file;
    if (root && !robot_file_is_mjcf(root)) {
        return json_fail(reader, path, NULL, "%s is a URDF file; list it under \"robots\"", name);
    }
    json_t *scene = root ? json_adopt(reader->arena, mjcf_import_scene(loader, root, reader->error)) : NULL;
    return scene ? merge_scene(merge, scene, name) : json_blame(reader, path, NULL);
}

static bool merge_file(Merge *merge, const json_t *path, const char *name) {
    for (size_t i = 0; i < merge->open.count; i++) {
        if (text_equal(merge->open.items[i], name)) {
            return json_fail(merge->reader, path, NULL, "%s includes itself", name);
        }
    }
    size_t seen_before = merge->seen.count;
    text_list_add_once(&merge->seen, "%s", name);
    if (merge->seen.count == seen_before) {
        return true;
    }
    if (merge->seen.count > MOST_INCLUDED_FILES) {
        return json_fail(merge->reader, path, NULL, "past the limit of %d included files",
                         MOST_INCLUDED_FILES);
    }
    if (robot_file_has_extension(name)) {
        return merge_mjcf(merge, path, name);
    }
    const JsonDocument *document = read_document(merge->reader, path, name);
    return document && merge_scene(merge, document->root, document->name);
}

static bool merge_scene(Merge *merge, json_t *scene, const char *file) {
    const json_t *paths = json_object_get(scene, "include");
    size_t count = json_is_array(paths) ? json_array_size(paths) : paths != NULL;
    ARRAY_PUSH(&merge->open, file);
    for (size_t i = 0; i < count; i++) {
        const json_t *path = json_is_array(paths) ? json_array_get(paths, i) : paths;
        if (!json_is_string(path)) {
            return json_fail(merge->reader, scene, "include",
                             "expected a scene file's path, or a list of them");
        }
        char *name = file_name_resolve(file, json_string_value(path));
        bool merged = merge_file(merge, path, name);
        free(name);
        if (!merged) {
            return false;
        }
    }
    bool is_included = --merge->open.count > 0;
    if (json_has(scene, "rate") || json_has(scene, "timestep")) {
        json_object_del(merge->result, "rate");
        json_object_del(merge->result, "timestep");
    }
    const char *key;
    json_t *value;
    json_object_foreach(scene, key, value) {
        // A scene does not become a test by including one.
        if (!text_equal(key, "include") && !(is_included && text_equal(key, "test"))) {
            merge_member(merge->result, key, value);
        }
    }
    return true;
}

json_t *scene_merge_includes(JsonReader *reader, json_t *scene) {
    if (!json_object_get(scene, "include")) {
        return scene;
    }
    Merge merge = {.reader = reader, .result = json_adopt(reader->arena, json_object())};
    bool merged = merge_scene(&merge, scene, scene_reader_of(reader)->main_file);
    text_list_free(&merge.seen);
    ARRAY_FREE(&merge.open);
    return merged ? merge.result : NULL;
}
