#include "sim/definitions/material.h"

const Material default_material = {
    .color = {1, 1, 1, 1},
    .repeat = {1, 1},
    .specular = 0.25f,
    .shininess = 32,
    .roughness = 0.5f,
    .normal_scale = 1,
    .occlusion_strength = 1,
    .emissive = {0, 0, 0, 1},
    .emissive_strength = 1,
    .cutoff = 0.5f,
    .casts_shadows = true,
};

bool texture_source_is_set(TextureSource source) {
    return source.image || source.name || source.view;
}

bool texture_reference_is_file(const char *reference) {
    return strpbrk(reference, "./\\:#") != NULL;
}
