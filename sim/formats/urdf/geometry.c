// A link's <collision> and <visual> elements.
#include <string.h>

#include "sim/assets/convex_parts.h"
#include "sim/assets/import/mesh_import.h"
#include "sim/assets/loading/derive.h"
#include "sim/assets/model.h"
#include "sim/formats/urdf/reader.h"

// Each function that reads a geometry leaves its result NULL, after a warning, if there is nothing usable in
// it.

static bool read_primitive(UrdfReader *reader, const XmlElement *element, json_t **shape) {
    const char *type = element->tag;
    bool is_box = text_equal(type, "box");
    bool has_length = text_equal(type, "cylinder") || text_equal(type, "capsule");
    if (!is_box && !has_length && !text_equal(type, "sphere")) {
        urdf_warn(reader, element, "the geometry <%s> is not supported, and is left out", type);
        return true;
    }
    double size[3] = {0};
    bool is_read = is_box ? urdf_numbers(reader, element, "size", size, 3)
                          : urdf_numbers(reader, element, "radius", size, 1);
    if (!is_read || (has_length && !urdf_numbers(reader, element, "length", &size[1], 1))) {
        return false;
    }
    int size_count = is_box ? 3 : 1 + has_length;
    for (int i = 0; i < size_count; i++) {
        if ((float)size[i] <= 0) {
            urdf_warn(reader, element, "this <%s> has no size, and is left out", type);
            return true;
        }
    }
    *shape = json_pack("{s:s}", "type", type);
    json_object_set_new(*shape, is_box ? "size" : "radius",
                        is_box ? json_rounded_list(size, 3) : json_rounded(size[0]));
    if (has_length) {
        json_object_set_new(*shape, "height", json_rounded(size[1]));
    }
    return true;
}

static bool read_scale(UrdfReader *reader, const XmlElement *mesh, double scale[3]) {
    const char *text = xml_attribute(mesh, "scale");
    scale[0] = scale[1] = scale[2] = 1;
    if (text && text_to_double(text, &scale[0])) {
        scale[1] = scale[2] = scale[0];
        return true;
    }
    return urdf_numbers(reader, mesh, "scale", scale, 3);
}

// Whether the file looks as its author meant without the robot's colour. OBJ exporters always write one
// material.
static bool has_own_look(const Model *model, const char *name) {
    const ModelMaterial *first = &model->parts[0].material;
    return model->part_count > 1 || first->texture ||
           (!first->is_default && mesh_format_of(name) != MESH_OBJ);
}

static json_t *describe_mesh(UrdfReader *reader, const char *name, const Asset *asset,
                             const double scale[3]) {
    char *pin = asset_pin(reader->loader, name, asset);
    json_t *keys = json_pack("{s:s}", "file", pin);
    free(pin);
    if (scale[0] != 1 || scale[1] != 1 || scale[2] != 1) {
        json_object_set_new(keys, "scale", json_rounded_list(scale, 3));
    }
    // ROS takes a COLLADA file's coordinates as they are, whatever axis it calls up, and robots are built to
    // suit.
    if (mesh_format_of(name) == MESH_COLLADA) {
        json_object_set_new(keys, "up", json_string("z"));
    }
    return keys;
}

// Bullet's own extension, on the <collision> or on its link.
static bool is_marked_concave(const XmlElement *collision) {
    const char *mark = xml_attribute(collision, "concave");
    mark = mark ? mark : xml_attribute(collision->parent, "concave");
    return mark && !xml_word_is_listed(mark, " no false 0 ");
}

static void choose_collider(UrdfReader *reader, const XmlElement *mesh, const Model *model, json_t *keys) {
    bool is_concave = is_marked_concave(mesh->parent->parent);
    ModelParts parts = is_concave ? PARTS_ONE : model_convex_parts(model, NULL);
    json_put_text(keys, "type", is_concave || parts == PARTS_CONVEX ? "mesh" : "hull");
    if (parts == PARTS_CONVEX) {
        json_object_set_new(keys, "decompose", json_true());
    } else if (parts == PARTS_OTHER) {
        urdf_warn(
            reader, mesh,
            "this mesh's parts are not all convex, so it collides as one hull; <collision concave=\"yes\"> "
            "keeps its form");
    }
}

// Gives the keys `file`, `scale` and `up`. A lost visual is a warning, but a lost collider would change the
// simulation.
static bool read_mesh(UrdfReader *reader, const XmlElement *mesh, bool collides, json_t **keys,
                      bool *keeps_look) {
    const char *filename = xml_attribute(mesh, "filename");
    double scale[3];
    urdf_warn_of_attributes(reader, mesh, " filename scale ");
    if (!filename || strstr(filename, "${") || strstr(filename, "$(")) {
        return urdf_fail(reader, mesh, filename ? XACRO_ADVICE : "<mesh> needs a filename");
    }
    if (!read_scale(reader, mesh, scale)) {
        return false;
    }
    if ((float)scale[0] == 0 || (float)scale[1] == 0 || (float)scale[2] == 0) {
        urdf_warn(reader, mesh, "this <mesh> has a scale of 0, and is left out");
        return true;
    }
    Error cause;
    char *name = urdf_find_file(reader, filename, &cause);
    const Asset *asset = name ? asset_load(reader->loader, ASSET_MODEL, name, &cause) : NULL;
    bool ok = true;
    if (asset) {
        *keys = describe_mesh(reader, name, asset, scale);
        *keeps_look = has_own_look(asset->model, name);
        if (collides) {
            choose_collider(reader, mesh, asset->model, *keys);
        }
    } else if (!collides && (cause.kind == ERROR_INVALID || cause.kind == ERROR_NOT_FOUND)) {
        urdf_warn(reader, mesh, "this visual is left out: %s", cause.message);
    } else {
        ok = error_set(reader->error, cause.kind, "%s:%lu: %s", reader->name, mesh->line, cause.message);
    }
    asset_release(asset);
    free(name);
    return ok;
}

// Gives an object with the pose and a `shape`, or for a mesh to draw, with the pose and its file.
static bool read_placed(UrdfReader *reader, const XmlElement *element, json_t **placed, bool *keeps_look) {
    const XmlElement *geometry = xml_child(element, "geometry");
    bool collides = text_equal(element->tag, "collision");
    Pose pose;
    urdf_warn_of_others(reader, element, " origin geometry material ");
    if (!geometry || !geometry->first_child) {
        urdf_warn(reader, element, "this <%s> has no geometry", element->tag);
        return true;
    }
    const XmlElement *form = geometry->first_child;
    if (form->next) {
        urdf_warn(reader, form->next, "only the first shape in <geometry> is used");
    }
    urdf_warn_of_attributes(reader, element, " name concave ");
    bool is_mesh = text_equal(form->tag, "mesh");
    json_t *keys = NULL;
    if (!urdf_origin(reader, element, &pose) ||
        !(is_mesh ? read_mesh(reader, form, collides, &keys, keeps_look)
                  : read_primitive(reader, form, &keys))) {
        return false;
    }
    if (keys) {
        *placed = is_mesh && !collides ? keys : json_pack("{s:o}", "shape", keys);
        json_put_pose(*placed, pose);
    }
    return true;
}

bool urdf_read_collisions(UrdfReader *reader, const XmlElement *link, json_t *object) {
    json_t *children = json_array();
    bool ok = true;
    for (const XmlElement *each = xml_child(link, "collision"); each && ok; each = xml_next_alike(each)) {
        json_t *child = NULL;
        bool keeps_look;
        ok = read_placed(reader, each, &child, &keeps_look);
        if (child) {
            json_array_append_new(children, child);
        }
    }
    json_t *first = json_array_get(children, 0);
    if (json_array_size(children) == 1 && json_object_size(first) == 1) {
        json_object_update(object, first);
    } else if (first) {
        json_object_set_new(object, "shape",
                            json_pack("{s:s, s:O}", "type", "compound", "children", children));
    }
    json_decref(children);
    return ok;
}

static void read_texture(UrdfReader *reader, const char *filename, json_t *visual) {
    Error cause;
    char *name = urdf_find_file(reader, filename, &cause);
    const Asset *texture = name ? asset_load(reader->loader, ASSET_IMAGE, name, &cause) : NULL;
    if (!texture) {
        texture = texture_placeholder(reader->loader, filename, &cause);
    }
    char *pin = asset_pin(reader->loader, name ? name : filename, texture);
    json_object_set_new(visual, "texture", json_string(pin));
    free(pin);
    asset_release(texture);
    free(name);
}

// As in ROS, a colour that cannot be read costs the robot only that colour.
static bool read_color(UrdfReader *reader, const XmlElement *color, json_t *visual) {
    const char *text = xml_attribute(color, "rgba");
    double rgba[4] = {1, 1, 1, 1};
    if (!urdf_numbers(reader, color, "rgba", rgba, 4)) {
        if (strchr(text, '$')) {
            return false;
        }
        urdf_warn(reader, color, "<color rgba=\"%.80s\"> is ignored: it needs 4 numbers", text);
        return true;
    }
    bool is_in_bytes = MAX(rgba[0], MAX(rgba[1], rgba[2])) >= 2;
    if (is_in_bytes) {
        urdf_warn(reader, color, "<color rgba=\"%.80s\"> is taken to run from 0 to 255", text);
    }
    for (int i = 0; i < 4; i++) {
        bool is_byte = is_in_bytes && (i < 3 || rgba[i] > 1);
        rgba[i] = CLAMP(is_byte ? rgba[i] / 255 : rgba[i], 0, 1);
    }
    json_object_set_new(visual, "color", json_rounded_list(rgba, 4));
    return true;
}

static bool read_material(UrdfReader *reader, const XmlElement *material, json_t *visual) {
    const char *name = xml_attribute(material, "name");
    if (!material->first_child && name && *name) {
        const XmlElement *defined = map_get_text(&reader->materials, name);
        if (!defined) {
            text_list_add_once(reader->loader->warnings, "%s: the material \"%s\" is not defined",
                               reader->name, name);
        }
        material = defined;
    }
    const XmlElement *color = xml_child(material, "color");
    if (color && !read_color(reader, color, visual)) {
        return false;
    }
    const char *texture = xml_attribute(xml_child(material, "texture"), "filename");
    if (texture && *texture) {
        read_texture(reader, texture, visual);
    }
    return true;
}

bool urdf_read_visuals(UrdfReader *reader, const XmlElement *link, json_t *object) {
    json_t *visuals = json_array();
    bool ok = true;
    for (const XmlElement *each = xml_child(link, "visual"); each && ok; each = xml_next_alike(each)) {
        const XmlElement *material = xml_child(each, "material");
        json_t *visual = NULL;
        bool keeps_look = false;
        ok = read_placed(reader, each, &visual, &keeps_look);
        if (visual) {
            json_array_append_new(visuals, visual);
            ok = !material || keeps_look || read_material(reader, material, visual);
        }
    }
    // Without the key a link shows its collider, which suits one whose visuals are lost, and a robot that has
    // none.
    if (json_array_size(visuals) > 0 || (reader->has_visuals && !xml_child(link, "visual"))) {
        json_object_set(object, "visual", visuals);
    }
    json_decref(visuals);
    return ok;
}
