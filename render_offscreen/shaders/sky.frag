#include "sky.glsl"
#include "srgb.glsl"

in vec3 v_ray;
flat in vec3 f_to_sun, f_sun_glare;

out vec4 result;

void main() {
    vec3 direction = normalize(v_ray);
    vec3 color = sky_color(direction);
    float away = 1.0 - dot(direction, f_to_sun);
    float disc = clamp((2.4e-4 - away) * 2e4, 0.0, 1.0);
    float halo = 0.0012 / (0.002 + away) * max(1.0 - 2.0 * away, 0.0);
    color += f_sun_glare * ((8.0 * disc + halo) * clamp(sky_height(direction) * 50.0, 0.0, 1.0));
#ifdef FOG
    color = mix(color, f_fog_color, horizon_haze(0.5 * max(sky_height(direction), 0.0)));
#endif
    result = vec4(encode_for_target(color), 1.0);
}
