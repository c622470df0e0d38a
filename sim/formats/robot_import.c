#include "sim/formats/robot_import.h"

#include "sim/formats/mjcf/mjcf.h"
#include "sim/formats/robot_file.h"
#include "sim/formats/urdf/urdf.h"

// The robot's own keys win, but its lists follow the file's, and its `joints` add to a keyframe's.
static void merge_keys(json_t *robot, json_t *imported) {
    const char *key;
    json_t *value;
    json_object_foreach(imported, key, value) {
        json_t *own = json_object_get(robot, key);
        if (json_is_array(own) && json_is_array(value)) {
            json_array_extend(value, own);
        } else if (text_equal(key, "joints") && json_is_object(own)) {
            json_object_update(value, own);
        } else if (own) {
            continue;
        }
        json_object_set(robot, key, value);
    }
}

static json_t *import_keys(AssetLoader *loader, XmlElement *root, const json_t *robot, Error *error) {
    const char *keyframe = json_string_value(json_object_get(robot, "keyframe"));
    if (robot_file_is_mjcf(root)) {
        return mjcf_import_robot(loader, root, keyframe, error);
    }
    if (keyframe) {
        error_set(error, ERROR_INVALID, "a URDF file has no keyframes");
        return NULL;
    }
    json_t *links = urdf_import(loader, root, json_object_get(robot, "packages"), error);
    urdf_keep_base_triangles(links, json_object_get(robot, "fixed"));
    return links ? json_pack("{s:o}", "links", links) : NULL;
}

bool robot_import_file(JsonReader *reader, json_t *robot) {
    const json_t *file = json_object_get(robot, "file");
    if (!json_is_string(file)) {
        return json_fail(reader, robot, file ? "file" : NULL,
                         "a robot needs \"file\", the path of a URDF or MJCF file, or \"links\"");
    }
    if (json_has(robot, "packages") && !json_is_object(json_object_get(robot, "packages"))) {
        return json_fail(reader, robot, "packages", "expected an object from package name to folder");
    }
    if (json_has(robot, "keyframe") && !json_is_string(json_object_get(robot, "keyframe"))) {
        return json_fail(reader, robot, "keyframe", "expected the name of one of the file's keyframes");
    }
    AssetLoader *loader = scene_reader_loader(reader, robot, "file");
    Arena arena = {0};
    XmlElement *root = robot_file_parse(loader, json_string_value(file), &arena, reader->error);
    json_t *keys = root ? import_keys(loader, root, robot, reader->error) : NULL;
    arena_free(&arena);
    if (!keys) {
        return json_blame(reader, robot, "file");
    }
    merge_keys(robot, keys);
    json_decref(keys);
    return true;
}
