// Lines, text and sprites. They blend as sRGB, unless the target holds linear light.
#include "srgb.glsl"

uniform sampler2D image, depth_image;
uniform vec2 depth_uv_scale;

in vec2 v_uv; // for a line: pixels from its middle, and half its width
in float v_depth;
flat in vec4 v_color;

out vec4 result;

void main() {
    vec4 color = v_color;
#ifdef LINES
    color.a *= clamp(v_uv.y + 0.5 - abs(v_uv.x), 0.0, 1.0);
    color.a *= step(texture(depth_image, gl_FragCoord.xy * depth_uv_scale).r, v_depth);
#endif
#ifdef TEXTURED
    vec4 texel = texture(image, v_uv);
    color *= vec4(srgb_from_linear(texel.rgb), texel.a);
#endif
#ifdef LINEAR_OUTPUT
    color.rgb = linear_from_srgb(color.rgb);
#endif
    result = vec4(color.rgb * color.a, color.a);
}
