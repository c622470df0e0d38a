// The first step halves the picture and stores each pixel's blur in alpha, negative in front of the focus.
// The next gathers the neighbours whose blur reaches each pixel. The last mixes that with the sharp picture.
#include "post.glsl"

uniform float focus; // 0: the depth of the middle of the picture
uniform float blur;  // as a share of the height

const int samples = 40;
const float golden_angle = 2.39996323;
const float largest = 1.5;

float blur_at(vec2 at) {
    float sharp = focus > 0.0 ? focus : depth_at(vec2(0.5));
    return max(1.0 - sharp / depth_at(at), -largest);
}

vec4 effect(vec2 at) {
#if defined(FIRST_STEP)
    return vec4(texture(image, at).rgb, blur_at(at));
#elif defined(LAST_STEP)
    vec4 soft = texture(image, at);
    float pixels = max(abs(blur_at(at)), soft.a) * blur * 2.0 * resolution.y;
    return vec4(mix(texture(second_image, at).rgb, soft.rgb, smoothstep(0.7, 2.0, pixels)), 1.0);
#else
    vec4 middle = texture(image, at);
    vec2 scale = blur * vec2(resolution.y / resolution.x, 1.0);
    vec4 sum = vec4(middle.rgb, 0.0);
    float total = 1.0;
    for (int i = 0; i < samples; i++) {
        float distance = largest * (float(i) + 0.5) / float(samples);
        float angle = float(i) * golden_angle;
        vec4 other = texture(image, at + vec2(cos(angle), sin(angle)) * distance * scale);
        // What lies behind cannot spread over what is sharper.
        float reach = other.a > middle.a ? min(abs(other.a), abs(middle.a)) : abs(other.a);
        float weight = clamp((reach - distance) * 10.0 + 0.5, 0.0, 1.0) * (1.0 + float(i));
        sum += vec4(other.rgb, distance) * weight;
        total += weight;
    }
    return sum / total;
#endif
}
