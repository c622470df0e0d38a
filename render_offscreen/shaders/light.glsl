// The share of the ambient light that a surface gets: all if it faces up, and half if it faces down.
float openness(vec3 normal, vec3 up) {
#ifdef ROUND_WORLD
    return 0.75 + 0.25 * dot(normal, up);
#else
    return 0.75 + 0.25 * normal.z;
#endif
}

// Blinn-Phong's (normal . halfway) ^ shininess, from squares so as to need no root.
float highlight(vec3 normal, vec3 to_light, vec3 to_eye, float shininess) {
    vec3 halfway = to_light + to_eye;
    float alignment = max(dot(normal, halfway), 1e-6);
    float square = alignment * alignment / (dot(halfway, halfway) + 1e-6);
#ifdef SHININESS_32
    float fourth = square * square;
    float eighth = fourth * fourth;
    float sixteenth = eighth * eighth;
    return sixteenth * sixteenth;
#else
    return exp2(0.5 * shininess * log2(square));
#endif
}

// In texels. A point is lifted along its normal before a shadow map is read, the more the steeper the light.
// That stops a surface shading itself, and unlike a bias in depth it never parts a shadow from its object.
// Planes cast no shadow, so they need no lift.
vec3 shadow_lift(vec3 normal, vec3 to_light) {
    float facing = dot(normal, to_light);
    float steepness = sqrt(max(1.0 - facing * facing, 0.0));
#if defined(PLANE)
    return vec3(0.0);
#elif defined(SOFT_SHADOWS)
    return normal * (0.6 + 2.0 * steepness);
#else
    return normal * (0.6 + 1.2 * steepness);
#endif
}

vec3 apply_rows(vec4 rows[3], vec4 point) {
    return vec3(dot(point, rows[0]), dot(point, rows[1]), dot(point, rows[2]));
}
