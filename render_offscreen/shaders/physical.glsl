// The metal and roughness model of glTF 2.0, appendix B: a GGX lobe with height-correlated Smith masking over a
// Lambert base, mixed by Schlick's Fresnel term. Lights here are pi times the specification's, so that one of
// intensity 1 shows a matt surface's own colour.
vec3 base_color; // what the diffuse layer gives back
vec3 reflected;  // toward the eye, so far

void start_physical(inout Surface s) {
#ifdef SPECULAR_GLOSS
    base_color = s.color.rgb * (1.0 - max(specular_reflectance.r, max(specular_reflectance.g, specular_reflectance.b)));
#else
    base_color = s.color.rgb * (1.0 - s.metallic);
    specular_reflectance = mix(vec3(0.04), s.color.rgb, s.metallic);
#endif
    // A perfect mirror would show a light in no pixel at all.
    s.roughness = clamp(s.roughness, 0.03, 1.0);
}

float fifth_power(float value) {
    float square = value * value;
    return square * square * value;
}

// What the surface sends to the eye for each unit of light that falls on it.
vec3 reflect_light(Surface s, vec3 to_light) {
    vec3 halfway = (to_light + s.to_eye) * inversesqrt(max(2.0 + 2.0 * dot(to_light, s.to_eye), 1e-9));
    float lit = max(dot(s.normal, to_light), 0.0);
    float seen = max(dot(s.normal, s.to_eye), 1e-4);
    float alignment = dot(s.normal, halfway);
    float alpha = s.roughness * s.roughness;
    float alpha_squared = alpha * alpha;
    float spread = max(1.0 - alignment * alignment, 0.0) + alignment * alignment * alpha_squared;
    float masking = lit * sqrt(mix(seen * seen, 1.0, alpha_squared)) + seen * sqrt(mix(lit * lit, 1.0, alpha_squared));
    float lobe = 0.5 * alpha_squared / (spread * spread * masking);
    vec3 fresnel = mix(specular_reflectance, vec3(1.0), fifth_power(max(1.0 - dot(halfway, s.to_eye), 0.0)));
    return mix(base_color, vec3(lobe), fresnel);
}

// The same for light from all round: `mirrored` from about the reflected ray, and `scattered` from the whole half
// of the sky that it faces. The lobe's integral is Karis's fit ("Physically Based Shading on Mobile", 2014). What
// that loses between facets is given back as in Fdez-Aguera, "A Multiple-Scattering Microfacet Model for Real-Time
// Image-Based Lighting" (2019), so a white surface under an even sky has the sky's colour.
vec3 reflect_surroundings(Surface s, vec3 mirrored, vec3 scattered) {
    vec4 fit = s.roughness * vec4(-1.0, -0.0275, -0.572, 0.022) + vec4(1.0, 0.0425, 1.04, -0.04);
    float grazing = min(fit.x * fit.x, exp2(-9.28 * max(dot(s.normal, s.to_eye), 0.0))) * fit.x + fit.y;
    vec2 terms = vec2(-1.04, 1.04) * grazing + fit.zw;
    vec3 once = max(specular_reflectance * terms.x + terms.y, 0.0);
    float lost = 1.0 - terms.x - terms.y;
    vec3 mean_fresnel = mix(specular_reflectance, vec3(1.0), 1.0 / 21.0);
    vec3 again = lost * once * mean_fresnel / (1.0 - lost * mean_fresnel);
    return once * mirrored + (again + base_color * (1.0 - once - again)) * scattered;
}

// A rough surface reflects from nearer its normal. It blurs a plain sky into the ambient light.
vec3 mirrored_light(Surface s) {
    float alpha = s.roughness * s.roughness;
    vec3 direction = normalize(mix(reflect(-s.to_eye, s.normal), s.normal, alpha));
#ifdef ENVIRONMENT
    return environment_light(direction, s.roughness);
#else
    return mix(sky_color(direction), AMBIENT_LIGHT(direction), alpha);
#endif
}
