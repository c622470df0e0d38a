// The sky and the fog, handed on as in varyings.glsl.
flat VARYING vec3 f_sky_zenith, f_sky_horizon, f_sky_ground, f_fog_color;
flat VARYING vec2 f_fog_terms; // where it starts, and -1 / (its distance * ln 2)
flat VARYING vec4 f_sky_up;    // w: the sine of the horizon's dip
flat VARYING vec2 f_environment_terms; // its strength, and how far across it +X lies

#ifdef VERTEX_SHADER
uniform vec4 sky_up;
uniform vec3 sky_zenith, sky_horizon, sky_ground, fog_color;
uniform vec2 fog_terms, environment_terms;

void hand_on_sky() {
    f_sky_up = sky_up;
    f_sky_zenith = sky_zenith;
    f_sky_horizon = sky_horizon;
    f_sky_ground = sky_ground;
    f_fog_color = fog_color;
    f_fog_terms = fog_terms;
    f_environment_terms = environment_terms;
}
#else
// From 0 at the horizon to 1 straight up.
float sky_height(vec3 direction) {
#ifdef ROUND_WORLD
    return (dot(direction, f_sky_up.xyz) + f_sky_up.w) / (1.0 + f_sky_up.w);
#else
    return direction.z;
#endif
}

#ifdef ENVIRONMENT
uniform sampler2D environment;

// What a surface of this roughness reflects. See environment.h.
vec3 environment_light(vec3 direction, float roughness) {
    float across = f_environment_terms.y - atan(direction.y, direction.x + 1e-9) * 0.15915494;
    float down = atan(length(direction.xy), direction.z) * 0.31830989;
    return textureLod(environment, vec2(across, down), 4.0 * sqrt(roughness)).rgb * f_environment_terms.x;
}

vec3 sky_color(vec3 direction) {
    return environment_light(direction, 0.0);
}
#else
vec3 sky_color(vec3 direction) {
    float height = sky_height(direction);
    float nearness = 1.0 - abs(height);
    nearness *= nearness;
#ifdef ROUND_WORLD
    // From high above, the haze is a thin rim.
    nearness = pow(max(nearness, 1e-6), 1.0 + 12.0 * f_sky_up.w * f_sky_up.w);
#endif
    return mix(height > 0.0 ? f_sky_zenith : f_sky_ground, f_sky_horizon, nearness * nearness);
}
#endif

// 1 at the horizon, and 0 from a few degrees away.
float horizon_haze(float height) {
    float haze = max(1.0 - 5.0 * abs(height), 0.0);
    return haze * haze * haze;
}
#endif
