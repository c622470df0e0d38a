uniform vec3 sky_zenith, sky_horizon, sky_ground;
uniform vec3 fog_color;
uniform vec2 fog_terms; // where it starts, and -1 / (its distance * ln 2)

vec3 sky_color(vec3 direction) {
    float nearness = 1.0 - abs(direction.z);
    nearness *= nearness;
    return mix(direction.z > 0.0 ? sky_zenith : sky_ground, sky_horizon, nearness * nearness);
}

// 1 at the horizon, and 0 from a few degrees away.
float horizon_haze(float height) {
    float haze = max(1.0 - 5.0 * abs(height), 0.0);
    return haze * haze * haze;
}
