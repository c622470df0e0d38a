#include "sim/formats/mjcf/materials.h"

#include "sim/formats/mjcf/assets.h"
#include "sim/formats/xml/json_numbers.h"

enum {
    BUILTIN_NONE,
    BUILTIN_GRADIENT,
    BUILTIN_CHECKER,
    BUILTIN_FLAT
};

static void read_color(const MjcfNode *node, const char *attribute, double *color, size_t count) {
    node_numbers(node, attribute, color, 3, count);
    for (size_t i = 0; i < count; i++) {
        color[i] = CLAMP(color[i], 0, 1);
    }
}

void mjcf_texture_colors(const MjcfNode *texture, double colors[2][3]) {
    for (int i = 0; i < 3; i++) {
        colors[0][i] = 0.8;
        colors[1][i] = 0.5;
    }
    read_color(texture, "rgb1", colors[0], 3);
    read_color(texture, "rgb2", colors[1], 3);
}

static const MjcfNode *color_texture(MjcfModel *model, const MjcfNode *material) {
    for (const XmlElement *each = xml_child(material->element, "layer"); each; each = xml_next_alike(each)) {
        MjcfNode layer = mjcf_plain_node(&model->context, each);
        if (xml_word_is_listed(node_required_text(&layer, "role"), " rgb rgba ")) {
            return mjcf_follow(model, &layer, "texture", "texture");
        }
    }
    return node_text(material, "texture") ? mjcf_follow(model, material, "texture", "texture") : NULL;
}

static json_t *texture_file(MjcfModel *model, const MjcfNode *texture) {
    Error cause = {.message = "a file for each side of a cube is not supported"};
    const Asset *asset;
    const char *pin =
        node_text(texture, "file") ? mjcf_pin_asset(model, texture, ASSET_IMAGE, &asset, &cause) : NULL;
    if (!pin) {
        mjcf_warn(&model->context.document, texture->element, "this texture is left out: %s", cause.message);
    }
    return pin ? json_string(pin) : NULL;
}

// NULL if it is of one colour, by which `rgba` is then multiplied.
static json_t *read_texture(MjcfModel *model, const MjcfNode *texture, double rgba[4]) {
    static const char *const builtins[] = {"none", "gradient", "checker", "flat", NULL};
    int builtin = node_choice(texture, "builtin", builtins, BUILTIN_NONE);
    if (builtin == BUILTIN_NONE) {
        return texture_file(model, texture);
    }
    double colors[2][3];
    mjcf_texture_colors(texture, colors);
    if (builtin == BUILTIN_CHECKER) {
        return json_pack("{s:s, s:i, s:[o,o]}", "type", "checker", "cells", 2, "colors",
                         json_rounded_list(colors[0], 3), json_rounded_list(colors[1], 3));
    }
    for (int i = 0; i < 3; i++) {
        rgba[i] *= builtin == BUILTIN_FLAT ? colors[0][i] : (colors[0][i] + colors[1][i]) / 2;
    }
    return NULL;
}

// A uniform texture repeats that often in two metres, and any other across its geom.
static void put_repeat(json_t *keys, const MjcfNode *material, const MjcfGeom *geom, bool is_endless) {
    double repeat[] = {1, 1};
    node_numbers(material, "texrepeat", repeat, 1, 2);
    bool is_uniform = node_flag(material, "texuniform", false);
    for (int i = 0; i < 2; i++) {
        double half_side = geom->size[geom->type == GEOM_SPHERE ? 0 : i];
        if (is_endless) {
            repeat[i] /= is_uniform || half_side <= 0 ? 2 : 2 * half_side;
        } else if (is_uniform && half_side > 0) {
            repeat[i] *= half_side;
        }
        repeat[i] = CLAMP(repeat[i], -1e6, 1e6);
    }
    json_object_set_new(keys, "repeat", json_rounded_list(repeat, 2));
}

// MuJoCo's highlights are its material's strength times its light's, which is 0.3 by default.
static void put_finish(json_t *keys, const MjcfNode *material, const double rgba[4]) {
    json_put_number(keys, "specular", 0.3 * CLAMP(node_number(material, "specular", 0.5), 0, 1));
    json_put_number(keys, "shininess", CLAMP(128 * node_number(material, "shininess", 0.5), 1, 128));
    double emission = CLAMP(node_number(material, "emission", 0), 0, 100);
    if (emission > 0) {
        json_object_set_new(keys, "emissive", json_rounded_list(rgba, 3));
        json_put_number(keys, "emissive_strength", emission);
    }
}

json_t *mjcf_material(MjcfModel *model, const MjcfGeom *geom, bool is_endless) {
    const MjcfNode *node = &geom->frame.node;
    const MjcfNode *material =
        node_text(node, "material") ? mjcf_follow(model, node, "material", "material") : NULL;
    double rgba[] = {0.5, 0.5, 0.5, 1};
    read_color(node, "rgba", rgba, 4);
    if (material && rgba[0] == 0.5 && rgba[1] == 0.5 && rgba[2] == 0.5 && rgba[3] == 1) {
        rgba[0] = rgba[1] = rgba[2] = 1;
        read_color(material, "rgba", rgba, 4);
    }
    if (rgba[3] == 0) {
        return NULL;
    }
    json_t *keys = json_object();
    const MjcfNode *texture = material ? color_texture(model, material) : NULL;
    json_t *picture = texture ? read_texture(model, texture, rgba) : NULL;
    json_object_set_new(keys, "color", json_rounded_list(rgba, 4));
    if (picture) {
        json_object_set_new(keys, "texture", picture);
    }
    if (picture && !geom->mesh && text_equal(node_text(texture, "type"), "2d")) {
        put_repeat(keys, material, geom, is_endless);
    }
    if (material) {
        put_finish(keys, material, rgba);
    }
    return keys;
}
