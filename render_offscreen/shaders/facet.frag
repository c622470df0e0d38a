// A face of a box that is so small in the picture that model.vert has lit it as a whole.
#include "srgb.glsl"
#include "varyings.glsl"
#include "shadows.glsl"

out vec4 result;

void main() {
#ifdef SUN_SHADOWS
    result = vec4(encode_for_target(v_color.rgb + v_sunlight * sun_shadow(v_sun_place, v_sun_lift)), 1.0);
#else
    result = vec4(v_color.rgb, 1.0);
#endif
}
