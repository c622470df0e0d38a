#include "render_offscreen/export/glb_materials.h"

#include "base/text.h"
#include "render_offscreen/encode/encode.h"
#include "render_offscreen/gl/texture.h"
#include "sim/assets/image.h"

static int add_image(GlbFile *file, const Asset *asset) {
    int index = glb_recall(file, "image", &asset->id, sizeof asset->id);
    if (index >= 0) {
        return index;
    }
    const Image *image = asset->image;
    bool is_jpeg = text_equal(image->format, "JPEG") && image->channels < 4;
    Buffer png = {0};
    const size_t bytes_to_encode = 12 * (size_t)image->width * (size_t)image->height;
    if (!is_jpeg && !text_equal(image->format, "PNG") && glb_has_room(file, bytes_to_encode)) {
        (image->has_alpha ? encode_png_with_alpha
                          : encode_png)((Picture){image->width, image->height, image->pixels}, &png);
    }
    int view = png.size ? glb_add_view(file, png.data, png.size, 0)
                        : glb_add_view(file, asset->bytes, asset->size, 0);
    buffer_free(&png);
    index = glb_append(
        file, "images",
        json_pack("{si ss}", "bufferView", view, "mimeType", is_jpeg ? "image/jpeg" : "image/png"));
    return glb_remember(file, "image", &asset->id, sizeof asset->id, index);
}

static int add_sampler(GlbFile *file, TextureSampler sampler) {
    int index = glb_recall(file, "sampler", &sampler, sizeof sampler);
    if (index >= 0) {
        return index;
    }
    GlSampling sampling = texture_gl_sampling(sampler);
    json_t *object = json_pack("{si si si si}", "wrapS", sampling.wrap[0], "wrapT", sampling.wrap[1],
                               "minFilter", sampling.minify, "magFilter", sampling.magnify);
    return glb_remember(file, "sampler", &sampler, sizeof sampler, glb_append(file, "samplers", object));
}

// The inverse of what the importer does with KHR_texture_transform.
static json_t *describe_transform(Vec3 across, Vec3 down) {
    float angle = atan2f(-down.x, across.x);
    float scale[2] = {hypotf(across.x, down.x), across.y * sinf(angle) + down.y * cosf(angle)};
    if (angle == 0 && scale[0] == 1 && scale[1] == 1 && across.z == 0 && down.z == 0) {
        return NULL;
    }
    return json_pack("{so so so}", "offset", json_of_floats((float[]){across.z, down.z}, 2), "rotation",
                     json_of_float(angle), "scale", json_of_floats(scale, 2));
}

// NULL if it has no such map.
static json_t *describe_map(GlbFile *file, const DrawMaterial *material, MapKind kind) {
    if (!material->maps[kind]) {
        return NULL;
    }
    TextureMapping mapping = material->mappings[kind] ? *material->mappings[kind]
                                                      : (TextureMapping){.transform = {{1, 0, 0}, {0, 1, 0}}};
    mapping.sampler.nearest |= material->pixelated ? NEAREST_WHEN_MAGNIFIED : 0;
    int sampler = add_sampler(file, mapping.sampler);
    int texture =
        glb_append(file, "textures",
                   json_pack("{si si}", "source", add_image(file, material->maps[kind]), "sampler", sampler));
    json_t *use = json_pack("{si si}", "index", texture, "texCoord", (int)mapping.uv_set);
    json_t *transform = describe_transform(vec3_scale(mapping.transform[0], material->uv_scale[0]),
                                           vec3_scale(mapping.transform[1], material->uv_scale[1]));
    if (transform) {
        glb_set_extension(file, use, "KHR_texture_transform", transform);
    }
    return use;
}

// A Blinn-Phong exponent n has the highlight of alpha = sqrt(2 / (n + 2)), and alpha is the roughness
// squared.
static float roughness_of(const DrawMaterial *material) {
    if (material->variant & VARIANT_PHYSICAL) {
        return material->roughness;
    }
    return material->specular > 0 || material->reflection > 0 ? sqrtf(sqrtf(2 / (material->shininess + 2)))
                                                              : 1;
}

static void describe_surface(GlbFile *file, const DrawMaterial *material, const float color[4],
                             json_t *object) {
    if (material->variant & VARIANT_SPECULAR_GLOSS) {
        glb_set_extension(file, object, "KHR_materials_pbrSpecularGlossiness",
                          json_pack("{so so so so* so*}", "diffuseFactor", json_of_floats(color, 4),
                                    "specularFactor", json_of_floats(&material->specular_color.x, 3),
                                    "glossinessFactor", json_of_float(1 - material->roughness),
                                    "diffuseTexture", describe_map(file, material, MAP_COLOR),
                                    "specularGlossinessTexture",
                                    describe_map(file, material, MAP_ROUGHNESS)));
        return;
    }
    json_t *color_map = describe_map(file, material, MAP_COLOR);
    json_object_set_new(
        object, "pbrMetallicRoughness",
        json_pack("{so so so so* so*}", "baseColorFactor", json_of_floats(color, 4), "metallicFactor",
                  json_of_float(MAX(material->metallic, material->reflection)), "roughnessFactor",
                  json_of_float(roughness_of(material)), "baseColorTexture", color_map,
                  "metallicRoughnessTexture", describe_map(file, material, MAP_ROUGHNESS)));
    if (material->variant & VARIANT_UNLIT) {
        glb_set_extension(file, object, "KHR_materials_unlit", json_object());
    }
}

static void describe_relief_and_glow(GlbFile *file, const DrawMaterial *material, json_t *object) {
    json_t *normals = describe_map(file, material, MAP_NORMAL);
    json_t *occlusion = describe_map(file, material, MAP_OCCLUSION);
    // jansson passes over a NULL object or value.
    json_object_set_new(normals, "scale", json_of_float(material->normal_scale));
    json_object_set_new(occlusion, "strength", json_of_float(material->occlusion_strength));
    json_object_set_new(object, "normalTexture", normals);
    json_object_set_new(object, "occlusionTexture", occlusion);
    json_object_set_new(object, "emissiveTexture", describe_map(file, material, MAP_EMISSION));
    Vec3 light = material->emissive;
    float strength = MAX(MAX(light.x, light.y), MAX(light.z, 1));
    json_object_set_new(
        object, "emissiveFactor",
        json_of_floats((float[]){light.x / strength, light.y / strength, light.z / strength}, 3));
    if (strength > 1) {
        glb_set_extension(file, object, "KHR_materials_emissive_strength",
                          json_pack("{so}", "emissiveStrength", json_of_float(strength)));
    }
}

int glb_add_material(GlbFile *file, const DrawMaterial *material, const float color[4]) {
    struct {
        DrawMaterial material;
        float color[4];
    } key = {*material, {color[0], color[1], color[2], color[3]}};
    int index = glb_recall(file, "material", &key, sizeof key);
    if (index >= 0) {
        return index;
    }
    json_t *object = json_pack("{sb}", "doubleSided", (material->variant & VARIANT_DOUBLE_SIDED) != 0);
    describe_surface(file, material, color, object);
    describe_relief_and_glow(file, material, object);
    if (material->variant & VARIANT_BLENDED) {
        json_object_set_new(object, "alphaMode", json_string("BLEND"));
    } else if (material->variant & VARIANT_CUTOUT) {
        json_object_set_new(object, "alphaMode", json_string("MASK"));
        json_object_set_new(object, "alphaCutoff", json_of_float(material->cutoff));
    }
    return glb_remember(file, "material", &key, sizeof key, glb_append(file, "materials", object));
}
