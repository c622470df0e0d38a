// Covers the target, at the farthest depth.
#include "lens.glsl"
#include "sky.glsl"

uniform vec3 to_sun, sun_glare;

out vec3 v_ray;
flat out vec3 f_to_sun, f_sun_glare;

void main() {
    vec2 uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
#ifdef ORTHOGRAPHIC
    v_ray = lens_forward;
#else
    v_ray = picture_ray(uv);
#endif
    f_to_sun = to_sun;
    f_sun_glare = sun_glare;
    hand_on_sky();
    gl_Position = vec4(uv * 2.0 - 1.0, 0.0, 1.0);
}
