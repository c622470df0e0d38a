// Physically based materials, in the terms of glTF 2.0. Stored models hold these structs as they lie in
// memory.
#pragma once

#include <stdint.h>

#include "sim/math/vector.h"

// The pictures that a material may have.
typedef enum MapKind {
    MAP_COLOR,
    MAP_ROUGHNESS, // roughness in green and metalness in blue; or the specular colour, and gloss in alpha
    MAP_NORMAL,    // in tangent space, with green pointing up the picture
    MAP_OCCLUSION, // in red
    MAP_EMISSION,
    MAP_COUNT
} MapKind;

typedef enum TextureWrap {
    WRAP_REPEAT,
    WRAP_CLAMP,
    WRAP_MIRROR,
    WRAP_COUNT
} TextureWrap;

typedef enum MipmapUse {
    MIPMAPS_BLENDED,
    MIPMAPS_NEAREST,
    MIPMAPS_NONE,
    MIPMAP_USE_COUNT
} MipmapUse;

// Zeroed, it repeats and is smooth.
typedef struct TextureSampler {
    uint8_t wrap[2]; // of TextureWrap: across and down
    uint8_t mipmaps; // of MipmapUse
    uint8_t nearest; // of the two bits below
} TextureSampler;

enum {
    NEAREST_WHEN_MAGNIFIED = 1,
    NEAREST_WHEN_MINIFIED = 2
};

typedef struct TextureMapping {
    uint32_t image_number; // its place among the model's dependencies, counting from 1; 0 for no picture
    uint32_t uv_set;       // 0 for ModelVertex.uv, or 1 for VertexDetail.second_uv
    TextureSampler sampler;
    Vec3 transform[2]; // times (u, v, 1), these give the place across and down the picture
} TextureMapping;

typedef enum Workflow {
    WORKFLOW_METAL_ROUGHNESS,
    WORKFLOW_SPECULAR_GLOSS,
    WORKFLOW_UNLIT,
    WORKFLOW_COUNT
} Workflow;

// Each factor multiplies its map.
typedef struct PhysicalMaterial {
    uint32_t workflow;
    float metallic;
    float roughness;     // with WORKFLOW_SPECULAR_GLOSS, 1 less the gloss
    Vec3 specular_color; // linear; only with that workflow
    float normal_scale, occlusion_strength, emissive_strength;
    TextureMapping mappings[MAP_COUNT];
} PhysicalMaterial;
