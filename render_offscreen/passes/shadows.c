#include "render_offscreen/passes/shadows.h"

static LampSet shadowed_lamps(const Shadows *shadows, LampSet lamps) {
    return lamps & (((LampSet)1 << shadows->lamp_count) - 1);
}

Variant shadows_variant(const Shadows *shadows, LampSet lamps) {
    Variant variant = shadows->cascade_count > 0 ? VARIANT_SUN_SHADOWS : 0;
    variant |= shadows->cascade_count > 1 ? VARIANT_CASCADES : 0;
    variant |= shadowed_lamps(shadows, lamps) ? VARIANT_LAMP_SHADOWS : 0;
    for (LampSet rest = shadowed_lamps(shadows, lamps); rest; rest &= rest - 1) {
        variant |= shadows->lamps[__builtin_ctzll(rest)].is_point ? VARIANT_POINT_SHADOWS : 0;
    }
    return variant && shadows->soft ? variant | VARIANT_SOFT_SHADOWS : variant;
}

void shadows_set_sun_uniforms(const Shadows *shadows, GLuint program) {
    if (shadows->maps) {
        uniform_float(program, "shadow_texel", 1 / (float)shadows->maps->width);
        uniform_vec4s(program, "sun_rows", shadows->sun_rows, 3);
        uniform_vec2(program, "first_cascade", shadows->cascade_scales[0].w, shadows->cascade_offsets[0].w);
        uniform_vec4s(program, "cascade_scales", shadows->cascade_scales + 1, SHADOW_MAX_CASCADES - 1);
        uniform_vec4s(program, "cascade_offsets", shadows->cascade_offsets + 1, SHADOW_MAX_CASCADES - 1);
    }
}

void shadows_set_lamp_uniforms(const Shadows *shadows, LampSet lamps, GLuint program) {
    float matrices[MAX_SHADOWED_LAMPS][4][4];
    Vec4 terms[MAX_SHADOWED_LAMPS];
    size_t count = 0;
    for (LampSet rest = shadowed_lamps(shadows, lamps); rest; rest &= rest - 1, count++) {
        const LampShadow *lamp = &shadows->lamps[__builtin_ctzll(rest)];
        const Frustum *map = &lamp->frustum;
        memcpy(matrices[count], map->to_clip, sizeof map->to_clip);
        terms[count] = (Vec4){.xyz = {(float)lamp->first_layer, 1 / map->camera.fx, lamp->is_point}};
    }
    uniform_int(program, "shadowed_lamp_count", (int)count);
    uniform_matrices(program, "lamp_to_clip", matrices, count);
    uniform_vec4s(program, "lamp_shadow_terms", terms, count);
}
