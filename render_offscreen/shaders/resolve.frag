// Copies a picture to the finished one. At half the size, one linear sample averages two by two.
#include "post.glsl"
#include "srgb.glsl"

vec4 effect(vec2 at) {
    vec3 color = texture(image, at).rgb;
#ifdef KEEPS_ALPHA
    // A glow or a highlight must cover enough to show. Overlays then blend in sRGB, so alpha multiplies that.
    float alpha = clamp(max(texture(second_image, at).a, max(color.r, max(color.g, color.b))), 0.0, 1.0);
    return vec4(encode_for_target(color / max(alpha, 1e-6)) * alpha, alpha);
#else
    return vec4(encode_for_target(color), 1.0);
#endif
}
