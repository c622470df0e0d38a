#include "render_offscreen/passes/material_binding.h"

static void bind_map(FrameState *frame, const DrawMaterial *material, MapKind kind) {
    Renderer *renderer = frame->renderer;
    TextureUnit unit = kind == MAP_COLOR ? UNIT_IMAGE : UNIT_ROUGHNESS_MAP + (kind - MAP_ROUGHNESS);
    const Asset *image = material->maps[kind];
    bool holds_colors = kind == MAP_COLOR || kind == MAP_EMISSION;
    GLuint texture = image ? (holds_colors ? texture_of_image : texture_of_data)(&renderer->textures, image)
                           : frame_monitor_texture(frame, material->view);
    if (material->mappings[kind] && !material->pixelated) {
        texture_bind_as(&renderer->samplers, unit, texture, material->mappings[kind]->sampler);
    } else {
        Sampling smooth = !image && material->view ? SAMPLING_CLAMPED : SAMPLING_SMOOTH;
        texture_bind(&renderer->samplers, unit, texture, material->pixelated ? SAMPLING_PIXELATED : smooth);
    }
}

static void set_mappings(const DrawMaterial *material, GLuint program) {
    static const TextureMapping plain = {.transform = {{1, 0, 0}, {0, 1, 0}}};
    Vec4 rows[MAP_COUNT][2];
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        const TextureMapping *mapping = material->mappings[kind] ? material->mappings[kind] : &plain;
        for (int row = 0; row < 2; row++) {
            rows[kind][row] = (Vec4){mapping->transform[row], (float)mapping->uv_set};
        }
    }
    uniform_vec4s(program, "map_rows", rows[0], (size_t)2 * MAP_COUNT);
}

void material_bind(FrameState *frame, const DrawMaterial *material, Variant variant, GLuint program) {
    uniform_vec2(program, "uv_scale", material->uv_scale[0], material->uv_scale[1]);
    uniform_float(program, "handedness", material->mirrored ? -1 : 1);
    uniform_float(program, "specular", material->specular);
    uniform_float(program, "shininess", material->shininess);
    uniform_float(program, "reflection", material->reflection);
    uniform_float(program, "cutoff", material->cutoff);
    uniform_vec3(program, "emissive", material->emissive);
    uniform_floats(program, "parameters", material->parameters, SHADER_PARAMETER_COUNT);
    if (variant & VARIANT_PHYSICAL) {
        Vec4 finish = {{material->metallic, material->roughness, material->normal_scale},
                       material->occlusion_strength};
        uniform_vec4s(program, "finish", &finish, 1);
        uniform_vec3(program, "specular_color", material->specular_color);
    }
    if (variant & VARIANT_MAPPED) {
        set_mappings(material, program);
    }
    if (variant & (VARIANT_TEXTURED | VARIANT_USER_SURFACE)) {
        bind_map(frame, material, MAP_COLOR);
    }
    for (MapKind kind = MAP_COLOR + 1; kind < MAP_COUNT && variant & VARIANT_DETAIL_MAPS; kind++) {
        if (material->maps[kind]) {
            bind_map(frame, material, kind);
        }
    }
}
