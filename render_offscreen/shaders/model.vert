// Places one instance of a mesh, of a traced sphere or of an endless plane.
#define VARYING out
#include "lens.glsl"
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

uniform vec2 uv_scale;
uniform float handedness;

#if defined(SPHERE)
// A square through the centre that faces the eye, and is just large enough to hold the outline.
void place() {
    float square = dot(axis_x, axis_x);
    vec3 away = sight_line(origin);
    vec3 right = normalize(cross(lens_down, away));
    vec3 offset = position.x * right + position.y * cross(right, away);
#ifndef ORTHOGRAPHIC
    offset *= inversesqrt(1.0 - square / dot(origin, origin));
#endif
    v_radius = sqrt(square);
    v_normal = offset;
    v_position = origin + offset * v_radius;
    gl_Position = to_clip * vec4(v_position, 1.0);
}
#elif defined(PLANE)
// A plane's stored depth is linear over the picture, so one quad covers it and clipping finds the horizon.
void place() {
    v_normal = normalize(cross(axis_x, axis_y)) * handedness;
    v_plane_x = axis_x / dot(axis_x, axis_x);
    v_plane_y = axis_y / dot(axis_y, axis_y);
    vec3 ray = pixel_ray((position.xy * 0.5 + 0.5) * target_size);
#ifdef ORTHOGRAPHIC
    float depth = stored_depth(dot(v_normal, origin - ray) / dot(v_normal, lens_forward));
#else
    float depth = depth_terms.x + depth_terms.y * dot(v_normal, ray) / dot(v_normal, origin);
#endif
    gl_Position = vec4(position.xy, depth, 1.0);
}
#else
void place() {
    v_position = origin + mat3(axis_x, axis_y, axis_z) * position;
    v_normal = mat3(cross(axis_y, axis_z), cross(axis_z, axis_x), cross(axis_x, axis_y)) * normal;
    v_normal *= handedness * inversesqrt(max(dot(v_normal, v_normal), 1e-36));
    v_uv = uv * uv_scale;
    vec3 scale = vec3(length(axis_x), length(axis_y), length(axis_z));
    v_local_position = position * scale;
    v_local_normal = normal / scale;
    v_vertex_color = vec4(linear_from_srgb(vertex_color.rgb), vertex_color.a);
    gl_Position = to_clip * vec4(v_position, 1.0);
}
#endif

void main() {
    place();
    v_color = color;
    v_id = id;
    v_origin = origin;
    v_velocity = velocity;
    v_spin = spin;
}
