// These give 1 where a light reaches and 0 in shadow. See shadow_lift for the lifts.
uniform sampler2DArrayShadow shadow_maps;
uniform float shadow_texel;
uniform mat4 lamp_to_clip[4];
uniform vec4 lamp_shadow_terms[4]; // first layer, metres a texel at 1 m, and 1 for a point light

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

float lamp_shadow(int index, vec3 from_lamp, vec3 lift_times_distance) {
    vec3 lifted = from_lamp + lift_times_distance * lamp_shadow_terms[index].y;
    float layer = lamp_shadow_terms[index].x;
#ifdef POINT_SHADOWS
    // Turns the face of the cube that it points at into the first. See cube_face_rotation.
    vec3 size = abs(lifted);
    bool along_z = size.z >= max(size.x, size.y), along_x = size.x >= size.y;
    vec3 turned = along_z ? lifted : along_x ? lifted.yzx : lifted.zxy;
    float face = (along_z ? 0.0 : along_x ? 2.0 : 4.0) + (turned.z < 0.0 ? 1.0 : 0.0);
    turned.xz *= turned.z < 0.0 ? -1.0 : 1.0;
    lifted = lamp_shadow_terms[index].z > 0.0 ? turned : lifted;
    layer += face * lamp_shadow_terms[index].z;
#endif
    vec4 clip = lamp_to_clip[index] * vec4(lifted, 1.0);
    vec3 place = clip.xyz / max(clip.w, 1e-9);
    return sample_shadow(vec3(place.xy * 0.5 + 0.5, place.z), layer);
}
