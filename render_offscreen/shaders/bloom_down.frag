// Halves a picture. The first step keeps only the light above the threshold.
#include "post.glsl"

uniform float threshold;

vec3 tap(vec2 at) {
    vec3 color = texture(image, at).rgb;
#ifdef FIRST_STEP
    float peak = max(color.r, max(color.g, color.b));
    color *= max(peak - threshold, 0.0) / max(peak, 1e-6);
#endif
    return color;
}

vec4 effect(vec2 at) {
    vec3 step = vec3(1.0 / resolution, -1.0 / resolution.y);
    return vec4(0.25 * (tap(at + step.xy) + tap(at - step.xy) + tap(at + step.xz) + tap(at - step.xz)), 1.0);
}
