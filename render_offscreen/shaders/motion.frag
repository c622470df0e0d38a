// How fast each pixel's point crosses the picture, in pixels a second.
#include "surface.glsl"

out vec4 motion;

void main() {
    Surface s;
    vec3 point = find_surface(s);
    write_depth(point);
    vec4 clip = to_clip * vec4(point, 1.0);
    vec4 change = to_clip * vec4(v_velocity + cross(v_spin, point - v_origin), 0.0);
    vec2 speed = (change.xy - clip.xy / clip.w * change.w) / clip.w * 0.5 * target_size;
    motion = vec4(clamp(speed, -60000.0, 60000.0), 0.0, 0.0);
}
