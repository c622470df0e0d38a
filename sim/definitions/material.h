// What a surface is made of, and the pictures on it.
#pragma once

#include "sim/assets/asset.h"
#include "sim/assets/physical_material.h"
#include "sim/definitions/common.h"

// At most one member is set.
typedef struct TextureSource {
    const Asset *image; // from a file, or procedural
    const char *name;   // an entry of the stage's `textures`
    const char *view;   // what that view sees: a monitor
} TextureSource;

typedef enum Transparency {
    TRANSPARENCY_AUTO, // blends if the colour has alpha, cuts out if only the texture has
    TRANSPARENCY_OPAQUE,
    TRANSPARENCY_CUTOUT,
    TRANSPARENCY_BLEND,
} Transparency;

enum {
    SHADER_PARAMETER_COUNT = 8
};

typedef struct Material {
    bool has_color;
    Color color; // multiplies the texture
    TextureSource texture;
    float repeat[2]; // copies of the texture across a face
    float tile;      // if not 0: metres a copy, projected along the model's axes instead
    bool pixelated;
    float specular, shininess, reflection;
    bool is_physical; // then these take the place of the three above
    float metallic, roughness, normal_scale, occlusion_strength;
    TextureSource maps[MAP_COUNT]; // all but MAP_COLOR, which is `texture`
    Color emissive;
    float emissive_strength;
    Transparency transparency;
    float cutoff;
    bool double_sided, unlit, casts_shadows;
    const char *shader; // an entry of the stage's `shaders`, or NULL
    float parameters[SHADER_PARAMETER_COUNT];
} Material;

extern const Material default_material;

// A string with a dot, slash, colon or "#" is a file; any other is a name.
bool texture_reference_is_file(const char *reference);

bool texture_source_is_set(TextureSource source);
