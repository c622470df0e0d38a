// A matt plane, or a face of a box that is small in the picture, which model.vert has lit as a whole.
#include "srgb.glsl"
#include "varyings.glsl"
#include "shadows.glsl"

out vec4 result;

void main() {
#ifdef SUN_SHADOWS
    result = vec4(encode_for_target(v_color.rgb + v_sunlight * sun_shadow_here()), 1.0);
#else
    result = vec4(v_color.rgb, 1.0);
#endif
}
