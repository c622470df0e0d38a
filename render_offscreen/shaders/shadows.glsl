// These give 1 where a light reaches and 0 in shadow. A point is first lifted along its normal by about
// a texel, the more the steeper the light: that stops a surface shading itself, and unlike a bias in depth
// it never parts a shadow from its object. Planes cast none, so they need no lift.
uniform sampler2DArrayShadow shadow_maps;
uniform float shadow_texel;
uniform vec3 sun_axes[3];
uniform vec4 cascade_scales[4];  // w: metres a texel
uniform vec4 cascade_offsets[4]; // w: the depth at which the cascade ends
uniform mat4 spot_to_clip[4];
uniform vec4 spot_terms[4]; // layer, metres a texel at 1 m

float sample_shadow(vec3 place, float layer) {
    vec4 at = vec4(place.xy, layer, max(place.z, 0.0));
#ifdef SOFT_SHADOWS
    vec3 step = vec3(0.6, -0.6, 0.0) * shadow_texel;
    return 0.25 * (texture(shadow_maps, at + step.xxzz) + texture(shadow_maps, at + step.xyzz) +
                   texture(shadow_maps, at + step.yxzz) + texture(shadow_maps, at + step.yyzz));
#else
    return texture(shadow_maps, at);
#endif
}

float lift_in_texels(float facing) {
    float steepness = sqrt(max(1.0 - facing * facing, 0.0));
#if defined(PLANE)
    return 0.0;
#elif defined(SOFT_SHADOWS)
    return 0.6 + 2.0 * steepness;
#else
    return 0.6 + 1.2 * steepness;
#endif
}

float sun_shadow(vec3 point, vec3 normal, float facing) {
    vec4 scale = cascade_scales[0];
    vec4 offset = cascade_offsets[0];
    float layer = 0.0;
    float depth = dot(point, lens_forward);
#ifdef CASCADES
    for (int i = 1; i < 4; i++) {
        bool beyond = depth > cascade_offsets[i - 1].w;
        scale = beyond ? cascade_scales[i] : scale;
        offset = beyond ? cascade_offsets[i] : offset;
        layer += beyond ? 1.0 : 0.0;
    }
#endif
    point += normal * (scale.w * lift_in_texels(facing));
    vec3 turned = vec3(dot(point, sun_axes[0]), dot(point, sun_axes[1]), dot(point, sun_axes[2]));
    float lit = sample_shadow(turned * scale.xyz + offset.xyz, layer);
    return depth > offset.w ? 1.0 : lit;
}

float spot_shadow(int index, vec3 from_lamp, float distance, vec3 normal, float facing) {
    vec3 lifted = from_lamp + normal * (spot_terms[index].y * distance * lift_in_texels(facing));
    vec4 clip = spot_to_clip[index] * vec4(lifted, 1.0);
    vec3 place = clip.xyz / max(clip.w, 1e-9);
    return sample_shadow(vec3(place.xy * 0.5 + 0.5, place.z), spot_terms[index].x);
}
