// What every effect shares.
#include "effect.glsl"
#include "lens.glsl"

uniform sampler2D depth_image;

in vec2 uv;
out vec4 result;

float depth_at(vec2 place) {
    return depth_in_metres(texture(depth_image, place).r);
}

void main() {
    result = effect(uv);
}
