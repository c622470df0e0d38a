// Places one instance of a mesh, of splats, of a traced sphere or of an endless plane.
#include "lens.glsl"
#include "light.glsl"
#include "sky.glsl"
#include "srgb.glsl"
#include "varyings.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 vertex_color;
layout(location = 4) in vec3 axis_x;
layout(location = 5) in vec3 axis_y;
layout(location = 6) in vec3 axis_z;
layout(location = 7) in vec3 origin;
layout(location = 8) in vec4 color;
layout(location = 9) in vec3 velocity;
layout(location = 10) in vec3 spin;
layout(location = 11) in uint id;
layout(location = 12) in vec4 window;
layout(location = 13) in vec4 tangent;
layout(location = 14) in vec2 second_uv;

uniform vec2 uv_scale;
uniform float handedness, specular, shininess, reflection, cutoff;
uniform vec3 emissive, specular_color, ambient;
uniform vec4 finish;
uniform vec4 map_rows[10]; // a TextureMapping's transform for each MapKind; w is its set of coordinates
uniform vec3 to_sun, sun_color;
uniform vec4 sun_rows[3], cascade_scales[3], cascade_offsets[3];
uniform vec2 first_cascade;

float shadow_clearance; // metres above a splat at which its neighbours no longer shade it

#if defined(SPHERE)
// A sphere is traced on a window of the picture, at the depth of its centre. All that the tracing reads is
// flat or a whole number, so the window's size changes no pixel.
void place() {
    float depth = dot(origin, lens_forward);
    vec4 center = to_clip * vec4(origin, 1.0);
    v_radius = length(axis_x);
    v_center_pixel = (center.xy / center.w * 0.5 + 0.5) * target_size - 0.5;
    v_center_in_radii = origin / v_radius;
    v_radii_across = ray_across * (center.w / v_radius);
    v_radii_down = ray_down * (center.w / v_radius);
    v_pixel = mix(window.xy, window.zw, greaterThan(position.xy, vec2(0.0)));
    gl_Position = vec4(v_pixel / target_size * 2.0 - 1.0, stored_depth(depth, depth_terms), 1.0);
}
#elif defined(PLANE)
// A plane's stored depth is linear over the picture, so one quad covers it and clipping finds the horizon.
void place() {
    v_normal = normalize(cross(axis_x, axis_y)) * handedness;
    vec3 ray = picture_ray(position.xy * 0.5 + 0.5);
#ifdef ORTHOGRAPHIC
    float metres = dot(v_normal, origin - ray) / dot(v_normal, lens_forward);
    float depth = stored_depth(metres, depth_terms);
    float nearness = 1.0;
    v_position = ray + lens_forward * metres;
#else
    float nearness = dot(v_normal, ray) / dot(v_normal, origin);
    float depth = depth_terms.x + depth_terms.y * nearness;
    v_position = ray;
#endif
    vec3 offset = v_position - origin * nearness;
    v_local_position =
        vec3(dot(offset, axis_x) / dot(axis_x, axis_x), dot(offset, axis_y) / dot(axis_y, axis_y), nearness);
    gl_Position = vec4(position.xy, depth, 1.0);
}
#else
void place_vertex(vec3 point, vec3 outward, vec2 place_in_texture, vec4 paint) {
    v_position = origin + mat3(axis_x, axis_y, axis_z) * point;
    v_normal = mat3(cross(axis_y, axis_z), cross(axis_z, axis_x), cross(axis_x, axis_y)) * outward;
    v_normal *= handedness * inversesqrt(max(dot(v_normal, v_normal), 1e-36));
    v_uv = place_in_texture * uv_scale;
    vec3 scale = vec3(length(axis_x), length(axis_y), length(axis_z));
    v_local_position = point * scale;
    v_local_normal = outward / scale;
    v_vertex_color = vec4(linear_from_srgb(paint.rgb), paint.a);
    gl_Position = to_clip * vec4(v_position, 1.0);
}

#ifdef SPLATS
#include "splats.glsl"

void place() {
    Splat splat = read_splat(gl_VertexID / 3);
    mat3 to_model = inverse(mat3(axis_x, axis_y, axis_z));
#ifdef ORTHOGRAPHIC
    vec3 to_eye = to_model * -lens_forward;
#else
    vec3 to_eye = to_model * -origin - splat.position;
#endif
    v_in_splat = splat_corner(gl_VertexID % 3);
    vec3 point = splat_point(splat, to_eye, v_in_splat);
    place_vertex(point, splat.normal, point.xy, splat.color);
    shadow_clearance = 3.0 * splat.radius * splat.flatness * length(axis_x);
}
#else
vec2 map_uv(int kind) {
    vec4 across = map_rows[2 * kind];
    vec3 source = vec3(across.w > 0.0 ? second_uv : uv, 1.0);
    return vec2(dot(across.xyz, source), dot(map_rows[2 * kind + 1].xyz, source)) * uv_scale;
}

void place() {
    place_vertex(position, normal, uv, vertex_color);
#ifdef TANGENTS
    v_tangent = vec4(normalize(mat3(axis_x, axis_y, axis_z) * tangent.xyz), tangent.w * handedness);
#endif
#ifdef MAPPED
    v_map_uv0 = map_uv(0);
    v_map_uv1 = map_uv(1);
    v_map_uv2 = map_uv(2);
    v_map_uv3 = map_uv(3);
    v_map_uv4 = map_uv(4);
#endif
}
#endif
#endif

// Lights a whole plane, or a face of a box as seen at its middle.
void light_facet() {
    vec3 gloss = color.rgb;
#ifdef SPECULAR
    vec3 to_eye = -sight_line(origin + mat3(axis_x, axis_y, axis_z) * normal * 0.5, lens_forward);
    gloss += specular * highlight(v_normal, to_sun, to_eye, shininess);
#endif
    v_sunlight = sun_color * max(dot(v_normal, to_sun), 0.0) * gloss;
    v_color.rgb = color.rgb * ambient * openness(v_normal, sky_up.xyz) + emissive;
#ifndef SUN_SHADOWS
    v_color.rgb = encode_for_target(v_color.rgb + v_sunlight);
#endif
}

void place_in_sun() {
#ifdef PLANE
    vec4 point = vec4(v_position, v_local_position.z);
#elif defined(SPLATS)
    vec4 point = vec4(v_position + v_normal * shadow_clearance, 1.0);
#else
    vec4 point = vec4(v_position, 1.0);
#endif
#ifdef DOUBLE_SIDED
    vec3 lit_side = dot(v_normal, to_sun) < 0.0 ? -v_normal : v_normal;
#else
    vec3 lit_side = v_normal;
#endif
    v_sun_place = vec4(apply_rows(sun_rows, point), dot(point.xyz, lens_forward));
    v_sun_lift = apply_rows(sun_rows, vec4(shadow_lift(lit_side, to_sun), 0.0));
}

void hand_on_uniforms() {
    f_lens_forward = lens_forward;
    f_depth_terms = depth_terms;
    f_uv_scale = uv_scale;
    f_emissive = emissive;
    f_specular_color = specular_color;
    f_finish = finish;
    f_specular = specular;
    f_shininess = shininess;
    f_reflection = reflection;
    f_cutoff = cutoff;
    f_ambient = ambient;
    f_to_sun = to_sun;
    f_sun_color = sun_color;
#ifdef SUN_SHADOWS
    f_sun_rows = sun_rows;
    f_first_cascade = first_cascade;
#endif
#ifdef CASCADES
    f_cascade_scales = cascade_scales;
    f_cascade_offsets = cascade_offsets;
#endif
}

void main() {
    place();
    hand_on_uniforms();
    hand_on_sky();
    v_color = color;
    v_id = id;
    v_origin = origin;
    v_velocity = velocity;
    v_spin = spin;
#if defined(SUN_SHADOWS) && !defined(SPHERE)
    place_in_sun();
#endif
#ifdef FACETED
    light_facet();
#endif
}
