// Copies a picture to the finished one. At half the size, one linear sample averages two by two.
#include "post.glsl"

vec4 effect(vec2 at) {
    return vec4(texture(image, at).rgb, 1.0);
}
