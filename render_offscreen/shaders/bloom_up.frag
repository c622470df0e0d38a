// Blurs a small picture and adds it to the next larger one.
#include "post.glsl"

uniform float strength;

vec4 effect(vec2 at) {
#ifdef LAST_STEP
    vec3 glow = texture(image, at).rgb * strength;
#else
    vec3 step = vec3(0.75 / resolution, -0.75 / resolution.y);
    vec3 glow = 0.25 * (texture(image, at + step.xy) + texture(image, at - step.xy) +
                        texture(image, at + step.xz) + texture(image, at - step.xz)).rgb;
#endif
    return vec4(texture(second_image, at).rgb + glow, 1.0);
}
