#include "render_offscreen/passes/shadows.h"

static LampSet shadowed_lamps(const Shadows *shadows, LampSet lamps) {
    return lamps & (((LampSet)1 << shadows->spot_count) - 1);
}

unsigned shadows_variant(const Shadows *shadows, LampSet lamps) {
    unsigned variant = shadows->cascade_count > 0 ? VARIANT_SUN_SHADOWS : 0;
    variant |= shadows->cascade_count > 1 ? VARIANT_CASCADES : 0;
    variant |= shadowed_lamps(shadows, lamps) ? VARIANT_SPOT_SHADOWS : 0;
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

void shadows_set_spot_uniforms(const Shadows *shadows, LampSet lamps, GLuint program) {
    float matrices[MAX_SPOT_SHADOWS][4][4];
    Vec4 terms[MAX_SPOT_SHADOWS];
    size_t count = 0;
    for (LampSet rest = shadowed_lamps(shadows, lamps); rest; rest &= rest - 1, count++) {
        int index = __builtin_ctzll(rest);
        const Frustum *map = &shadows->spots[index];
        memcpy(matrices[count], map->to_clip, sizeof map->to_clip);
        terms[count] = (Vec4){.xyz = {(float)(shadows->cascade_count + index), 1 / map->camera.fx, 0}};
    }
    uniform_int(program, "shadowed_lamp_count", (int)count);
    uniform_matrices(program, "spot_to_clip", matrices, count);
    uniform_vec4s(program, "spot_terms", terms, count);
}
