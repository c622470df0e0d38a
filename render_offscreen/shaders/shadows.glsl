// These give 1 where a light reaches and 0 in shadow. See shadow_lift for the lifts.
uniform sampler2DArrayShadow shadow_maps;
uniform float shadow_texel;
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

#ifdef SUN_SHADOWS
// See Shadows in shadow_maps.h for what the inputs hold.
float sun_shadow(vec4 place, vec3 lift) {
    float depth = place.w;
    vec4 scale = vec4(1.0, 1.0, 1.0, f_first_cascade.x);
    vec4 offset = vec4(0.0, 0.0, 0.0, f_first_cascade.y);
    float layer = 0.0;
#ifdef CASCADES
    for (int i = 0; i < 3; i++) {
        bool beyond = depth > offset.w;
        scale = beyond ? f_cascade_scales[i] : scale;
        offset = beyond ? f_cascade_offsets[i] : offset;
        layer += beyond ? 1.0 : 0.0;
    }
#endif
    float lit = sample_shadow((place.xyz + lift * scale.w) * scale.xyz + offset.xyz, layer);
    return depth > offset.w ? 1.0 : lit;
}

// At the place that model.vert has handed on.
float sun_shadow_here() {
#ifdef PLANE
    return sun_shadow(v_sun_place / max(v_local_position.z, 1e-12), vec3(0.0));
#else
    return sun_shadow(v_sun_place, v_sun_lift);
#endif
}
#endif

float spot_shadow(int index, vec3 from_lamp, vec3 lift_times_distance) {
    vec3 lifted = from_lamp + lift_times_distance * spot_terms[index].y;
    vec4 clip = spot_to_clip[index] * vec4(lifted, 1.0);
    vec3 place = clip.xyz / max(clip.w, 1e-9);
    return sample_shadow(vec3(place.xy * 0.5 + 0.5, place.z), spot_terms[index].x);
}
