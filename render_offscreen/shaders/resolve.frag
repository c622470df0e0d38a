// Copies a picture to the finished one. At half the size, one linear sample averages two by two.
#include "post.glsl"
#include "srgb.glsl"

vec4 effect(vec2 at) {
    return vec4(encode_for_target(texture(image, at).rgb), 1.0);
}
