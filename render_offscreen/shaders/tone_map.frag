// Leaves dark and middle tones alone, and rolls bright ones off toward white.
#include "post.glsl"

uniform float exposure;

const float knee = 0.6;

vec4 effect(vec2 at) {
    vec3 color = max(texture(image, at).rgb, 0.0) * exposure;
    vec3 excess = max(color - knee, 0.0);
    return vec4(min(color, knee) + (1.0 - knee) * excess / (excess + 1.0 - knee), 1.0);
}
