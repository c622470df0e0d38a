#include "post.glsl"

uniform float strength;

vec4 effect(vec2 at) {
    float from_middle = 2.0 * dot(at - 0.5, at - 0.5);
    return vec4(texture(image, at).rgb * max(1.0 - strength * from_middle, 0.0), 1.0);
}
