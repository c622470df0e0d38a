#include "lens.glsl"

layout(location = 0) in vec3 position; // pixels, and stored depth
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 color;

out vec2 v_uv;
out float v_depth;
flat out vec4 v_color;

void main() {
    v_uv = uv;
    v_depth = position.z;
    v_color = color;
    gl_Position = vec4(position.xy / target_size * 2.0 - 1.0, 0.5, 1.0);
}
