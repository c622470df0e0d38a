// Averages along the fastest nearby motion. A sample counts if it moves over this pixel in front, or shows
// where this pixel's own point has moved away; otherwise the pixel keeps its colour for that instant.
#include "post.glsl"

uniform sampler2D third_image; // the fastest motion nearby; second_image is each pixel's own
uniform float shutter;

const int samples = 12;

float half_streak(vec2 motion) {
    return min(0.5 * shutter * length(motion), resolution.y / 12.0); // two tiles
}

vec4 effect(vec2 at) {
    vec2 fastest = texture(third_image, at).xy;
    vec2 direction = fastest / (length(fastest) + 1e-6);
    float own_streak = half_streak(texture(second_image, at).xy);
    float own_depth = texture(depth_image, at).r;
    vec3 own_color = texture(image, at).rgb;
    float stagger = fract(dot(floor(gl_FragCoord.xy), vec2(0.5, 0.25))) + 0.125;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < samples; i++) {
        float distance = (2.0 * (float(i) + stagger) / float(samples) - 1.0) * half_streak(fastest);
        vec2 there = at + direction * distance / resolution;
        bool in_front = texture(depth_image, there).r > own_depth;
        float streak = in_front ? half_streak(texture(second_image, there).xy) : own_streak;
        sum += mix(own_color, texture(image, there).rgb, clamp(streak - abs(distance) + 0.5, 0.0, 1.0));
    }
    return vec4(sum / float(samples), 1.0);
}
