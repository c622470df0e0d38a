#include "files/viewer_scene.h"

#include "base/path.h"
#include "files/scene_file.h"
#include "sim/assets/image.h"
#include "sim/assets/import/mesh_import.h"
#include "sim/assets/model_nodes.h"
#include "sim/formats/mjcf/mjcf.h"
#include "sim/formats/robot_file.h"
#include "sim/formats/urdf/urdf.h"

// The mesh stands on the ground above the origin, at its own size, and plays its clips.
static json_t *describe_mesh(AssetLoader *loader, const Asset *asset, const char *name, const char *pin) {
    json_t *shape = json_pack("{s:s, s:s}", "type", "mesh", "file", pin);
    ModelPlacement placement = {0};
    if (mesh_format_of(name) == MESH_OBJ) {
        placement.up = UP_Y;
        json_object_set_new(shape, "up", json_string("y"));
        text_list_add_once(
            loader->warnings,
            "%s is shown with Y up, as most OBJ files are made; in a scene that takes \"up\": \"y\"", name);
    }
    ModelTransform transform = model_transform(asset->model, placement);
    Bounds bounds = model_transform_bounds(&transform, asset->model->bounds);
    Vec3 middle = vec3_lerp(bounds.min, bounds.max, 0.5f);
    // A flat mesh would vanish into the ground, and the floor of a glTF scene would flicker through it.
    float size = vec3_length(vec3_sub(bounds.max, bounds.min));
    float lift = size * (bounds.max.z == bounds.min.z ? 0.01f : asset->model->tree ? 1e-4f : 0);
    json_t *ground = json_pack("{s:s, s:{s:s}}", "name", "ground", "shape", "type", "plane");
    json_t *model = json_pack("{s:s, s:o, s:[f,f,f]}", "name", "model", "shape", shape, "position",
                              0.0 - middle.x, 0.0 - middle.y, (double)(lift - bounds.min.z));
    if (asset->model->tree && asset->model->tree->clip_count > 0) {
        json_object_set_new(model, "visual", json_pack("{s:s, s:s}", "file", pin, "clip", "*"));
    }
    return json_pack("{s:[o,o]}", "bodies", ground, model);
}

// The picture stands upright, a metre along its longer side, in its own colours.
static json_t *describe_image(const Asset *asset, const char *pin) {
    const Image *image = asset->image;
    double side = MAX(image->width, image->height);
    double width = MAX(image->width / side, 0.001);
    double height = MAX(image->height / side, 0.001);
    const int few_pixels = 128;
    json_t *material = json_pack("{s:s, s:b, s:b, s:s}", "texture", pin, "unlit", true, "pixelated",
                                 side <= few_pixels, "transparency", image->has_alpha ? "blend" : "opaque");
    return json_pack("{s:[{s:s, s:{s:s, s:[f,f,f]}, s:o}], s:[{s:s, s:[f,f,f], s:[i,i,i]}]}", "bodies",
                     "name", "image", "shape", "type", "box", "size", width, 0.001, height, "material",
                     material, "views", "name", "main", "eye", 0.0, -1.4, 0.0, "target", 0, 0, 0);
}

static json_t *describe_asset(AssetLoader *loader, AssetKind kind, const char *name, Error *error) {
    const Asset *asset = asset_load(loader, kind, name, error);
    if (!asset) {
        return NULL;
    }
    char *pin = asset_pin(loader, name, asset);
    json_t *scene =
        kind == ASSET_MODEL ? describe_mesh(loader, asset, name, pin) : describe_image(asset, pin);
    free(pin);
    asset_release(asset);
    return scene;
}

// It is weightless, so that it keeps whatever pose it is given.
static json_t *describe_urdf(AssetLoader *loader, const XmlElement *root, Error *error) {
    json_t *links = urdf_import(loader, root, NULL, error);
    if (!links) {
        return NULL;
    }
    urdf_keep_base_triangles(links, json_true());
    return json_pack("{s:[i,i,i], s:[{s:s, s:b, s:o}]}", "gravity", 0, 0, 0, "robots", "name", "robot",
                     "fixed", true, "links", links);
}

static json_t *describe_robot(AssetLoader *loader, const char *name, Error *error) {
    Arena arena = {0};
    XmlElement *root = robot_file_parse(loader, name, &arena, error);
    json_t *scene = NULL;
    if (root) {
        scene = robot_file_is_mjcf(root) ? mjcf_import_scene(loader, root, error)
                                         : describe_urdf(loader, root, error);
    }
    arena_free(&arena);
    return scene;
}

const Scene *viewer_scene_create(AssetLoader *loader, const char *name, Error *error) {
    FileKind kind = file_kind_of(name);
    json_t *object = kind == FILE_ROBOT
                         ? describe_robot(loader, name, error)
                         : describe_asset(loader, kind == FILE_MESH ? ASSET_MODEL : ASSET_IMAGE, name, error);
    if (!object) {
        return NULL;
    }
    // A name that is not UTF-8 gives no string, and the scene then has no title.
    if (!json_has(object, "title")) {
        json_object_set_new(object, "title", json_string(path_file_name(name)));
    }
    const Scene *scene = scene_read(NULL, object, loader, error);
    json_decref(object);
    if (!scene) {
        error_prefix(error, "%s", name);
    }
    return scene;
}
