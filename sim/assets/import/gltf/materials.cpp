#include <algorithm>

#include "sim/assets/import/gltf/document.hpp"

namespace gltf {

namespace {

struct TextureUse {
    int texture, uv_set;
    const Value &transform;
};

const char *const transform_extension = "KHR_texture_transform";

template <typename Info> TextureUse use_of(const Info &info) {
    return {info.index, info.texCoord, extension(info.extensions, transform_extension)};
}

TextureUse use_of(const Value &info) {
    return {integer(info, "index", -1), integer(info, "texCoord", 0),
            member(member(info, "extensions"), transform_extension)};
}

float unit_range(double value) {
    return float(std::clamp(value, 0.0, 1.0));
}

Color color_of(std::vector<double> linear) {
    linear.resize(4, 1);
    return {srgb_from_linear(float(linear[0])), srgb_from_linear(float(linear[1])),
            srgb_from_linear(float(linear[2])), unit_range(linear[3])};
}

uint8_t wrap_of(int mode) {
    if (mode == TINYGLTF_TEXTURE_WRAP_MIRRORED_REPEAT) {
        return WRAP_MIRROR;
    }
    return mode == TINYGLTF_TEXTURE_WRAP_CLAMP_TO_EDGE ? WRAP_CLAMP : WRAP_REPEAT;
}

TextureSampler sampler_of(const tinygltf::Sampler &sampler) {
    TextureSampler result = {{wrap_of(sampler.wrapS), wrap_of(sampler.wrapT)}, MIPMAPS_BLENDED, 0};
    int filter = sampler.minFilter;
    if (filter == TINYGLTF_TEXTURE_FILTER_NEAREST || filter == TINYGLTF_TEXTURE_FILTER_LINEAR) {
        result.mipmaps = MIPMAPS_NONE;
    } else if (filter == TINYGLTF_TEXTURE_FILTER_NEAREST_MIPMAP_NEAREST ||
               filter == TINYGLTF_TEXTURE_FILTER_LINEAR_MIPMAP_NEAREST) {
        result.mipmaps = MIPMAPS_NEAREST;
    }
    if (filter == TINYGLTF_TEXTURE_FILTER_NEAREST ||
        filter == TINYGLTF_TEXTURE_FILTER_NEAREST_MIPMAP_NEAREST ||
        filter == TINYGLTF_TEXTURE_FILTER_NEAREST_MIPMAP_LINEAR) {
        result.nearest |= NEAREST_WHEN_MINIFIED;
    }
    if (sampler.magFilter == TINYGLTF_TEXTURE_FILTER_NEAREST) {
        result.nearest |= NEAREST_WHEN_MAGNIFIED;
    }
    return result;
}

// Scales, then turns anticlockwise as the picture is seen, then moves.
void read_transform(const Value &transform, TextureMapping &mapping) {
    std::vector<double> offset = numbers(transform, "offset", {0, 0});
    std::vector<double> scale = numbers(transform, "scale", {1, 1});
    auto angle = float(number(transform, "rotation", 0));
    double sine = sinf(angle);
    double cosine = cosf(angle);
    mapping.transform[0] = vec3_make(float(cosine * scale[0]), float(sine * scale[1]), float(offset[0]));
    mapping.transform[1] = vec3_make(float(-sine * scale[0]), float(cosine * scale[1]), float(offset[1]));
}

uint32_t number_image(Document &document, int index) {
    item_at(document.file.images, index, "image");
    tinygltf::Image &image = document.file.images[size_t(index)];
    if (!image.uri.empty()) {
        return import_notes_number_texture(&document.notes, {image.uri.c_str(), nullptr, 0});
    }
    if (image.name.empty()) {
        image.name = "texture " + std::to_string(index);
    }
    Bytes bytes = image.bufferView < 0 ? Bytes{image.image.data(), image.image.size()}
                                       : document.view(image.bufferView);
    return import_notes_number_texture(&document.notes, {image.name.c_str(), bytes.data, bytes.size});
}

void read_map(Document &document, const TextureUse &use, MapKind kind, Material &material) {
    if (use.texture < 0) {
        return;
    }
    const tinygltf::Texture &texture = item_at(document.file.textures, use.texture, "texture");
    int image = integer(extension(texture.extensions, "EXT_texture_webp"), "source", texture.source);
    int uv_set = integer(use.transform, "texCoord", use.uv_set);
    std::vector<int> &sets = material.uv_sets;
    auto slot = size_t(std::find(sets.begin(), sets.end(), uv_set) - sets.begin());
    if (image < 0 || slot > 1) {
        document.warn("texture " + std::to_string(use.texture) + " is left out: " +
                      (image < 0 ? "it has no image in a format that is read"
                                 : "a material may use two sets of texture coordinates"));
        return;
    }
    if (slot == sets.size()) {
        sets.push_back(uv_set);
    }
    TextureMapping &mapping = material.physical.mappings[kind];
    mapping.image_number = number_image(document, image);
    mapping.uv_set = uint32_t(slot);
    if (texture.sampler >= 0) {
        mapping.sampler = sampler_of(item_at(document.file.samplers, texture.sampler, "sampler"));
    }
    read_transform(use.transform, mapping);
}

void read_metal_roughness(Document &document, const tinygltf::PbrMetallicRoughness &source,
                          Material &material) {
    material.look.color = color_of(source.baseColorFactor);
    material.physical.metallic = unit_range(source.metallicFactor);
    material.physical.roughness = unit_range(source.roughnessFactor);
    read_map(document, use_of(source.baseColorTexture), MAP_COLOR, material);
    if (material.physical.workflow != WORKFLOW_UNLIT) {
        read_map(document, use_of(source.metallicRoughnessTexture), MAP_ROUGHNESS, material);
    }
}

void read_specular_gloss(Document &document, const Value &source, Material &material) {
    std::vector<double> specular = numbers(source, "specularFactor", {1, 1, 1});
    material.look.color = color_of(numbers(source, "diffuseFactor", {1, 1, 1, 1}));
    material.physical.workflow = WORKFLOW_SPECULAR_GLOSS;
    material.physical.roughness = 1 - unit_range(number(source, "glossinessFactor", 1));
    material.physical.specular_color = {unit_range(specular[0]), unit_range(specular[1]),
                                        unit_range(specular[2])};
    read_map(document, use_of(member(source, "diffuseTexture")), MAP_COLOR, material);
    read_map(document, use_of(member(source, "specularGlossinessTexture")), MAP_ROUGHNESS, material);
}

void read_relief_and_glow(Document &document, const tinygltf::Material &source, Material &material) {
    const Value &strength = extension(source.extensions, "KHR_materials_emissive_strength");
    material.look.emissive = color_of(source.emissiveFactor);
    material.physical.emissive_strength =
        float(std::clamp(number(strength, "emissiveStrength", 1), 0.0, 1e6));
    material.physical.normal_scale = float(source.normalTexture.scale);
    material.physical.occlusion_strength = unit_range(source.occlusionTexture.strength);
    read_map(document, use_of(source.normalTexture), MAP_NORMAL, material);
    read_map(document, use_of(source.occlusionTexture), MAP_OCCLUSION, material);
    read_map(document, use_of(source.emissiveTexture), MAP_EMISSION, material);
}

void read_coverage(const tinygltf::Material &source, ModelMaterial &look) {
    look.double_sided = source.doubleSided;
    look.alpha_cutoff = float(source.alphaCutoff);
    if (source.alphaMode == "BLEND") {
        look.alpha_mode = ALPHA_BLEND;
    } else if (source.alphaMode == "MASK") {
        look.alpha_mode = ALPHA_CUTOUT;
    } else {
        look.color.a = 1;
    }
}

} // namespace

Material read_material(Document &document, int index) {
    Material material;
    if (index < 0) {
        return material;
    }
    const tinygltf::Material &source = item_at(document.file.materials, index, "material");
    material.look.name = source.name.c_str();
    material.look.is_default = false;
    for (TextureMapping &mapping : material.physical.mappings) {
        read_transform(Value(), mapping);
    }
    bool is_unlit = extension(source.extensions, "KHR_materials_unlit").IsObject();
    material.physical.workflow = is_unlit ? WORKFLOW_UNLIT : WORKFLOW_METAL_ROUGHNESS;
    const Value &specular_gloss = extension(source.extensions, "KHR_materials_pbrSpecularGlossiness");
    if (specular_gloss.IsObject() && !is_unlit) {
        read_specular_gloss(document, specular_gloss, material);
    } else {
        read_metal_roughness(document, source.pbrMetallicRoughness, material);
    }
    if (!is_unlit) {
        read_relief_and_glow(document, source, material);
    }
    read_coverage(source, material.look);
    return material;
}

} // namespace gltf
