// What model.vert hands on. VARYING is `out` in a vertex shader, and `in` in a fragment shader.
VARYING vec3 v_position; // for a plane: the ray behind the pixel
VARYING vec2 v_uv;
VARYING vec3 v_local_position; // for a plane: X and Y over the depth, and 1 over the depth
VARYING vec3 v_local_normal;
VARYING vec4 v_vertex_color;
flat VARYING vec4 v_color;
flat VARYING uint v_id;
flat VARYING vec3 v_origin, v_velocity, v_spin;
flat VARYING vec3 v_sunlight; // for facet.frag
// In the first cascade's terms, with the depth as w; for a plane, over the depth. Spheres work out their own.
VARYING vec4 v_sun_place;
#if defined(BOX) || defined(PLANE)
flat VARYING vec3 v_normal, v_sun_lift;
#else
VARYING vec3 v_sun_lift; // for a texel of 1 m
VARYING vec3 v_normal;
#endif

#ifdef MAPPED
VARYING vec2 v_map_uv0, v_map_uv1, v_map_uv2, v_map_uv3, v_map_uv4; // by MapKind
#endif
VARYING vec4 v_tangent;
VARYING vec2 v_in_splat; // in radii from its centre

// For a traced sphere.
noperspective VARYING vec2 v_pixel;
flat VARYING vec2 v_center_pixel;
flat VARYING vec3 v_radii_across, v_radii_down; // the steps to the next pixels, at the depth of its centre
flat VARYING vec3 v_center_in_radii;
flat VARYING float v_radius;

// Copies of uniforms: llvmpipe takes five times as long to read a uniform for a pixel as a flat input.
// The linker drops those that a program does not use.
flat VARYING vec3 f_lens_forward;
flat VARYING vec2 f_depth_terms, f_uv_scale;
flat VARYING vec3 f_emissive, f_specular_color;
flat VARYING vec4 f_finish; // metallic, roughness, the normal map's scale and the occlusion's strength
flat VARYING float f_specular, f_shininess, f_reflection, f_cutoff;
flat VARYING vec3 f_ambient, f_to_sun, f_sun_color;
#ifdef SUN_SHADOWS
flat VARYING vec4 f_sun_rows[3];
flat VARYING vec2 f_first_cascade;
#endif
#ifdef CASCADES
flat VARYING vec4 f_cascade_scales[3], f_cascade_offsets[3];
#endif
