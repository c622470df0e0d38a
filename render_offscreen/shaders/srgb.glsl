vec3 linear_from_srgb(vec3 color) {
    return mix(color / 12.92, pow((color + 0.055) / 1.055, vec3(2.4)), greaterThan(color, vec3(0.04045)));
}

// The curve as a polynomial in the fourth root, fitted to within 0.03 of an 8-bit level up to white.
vec3 srgb_from_linear(vec3 color) {
    vec3 light = clamp(color, 0.0, 1.0);
    vec3 square_root = sqrt(light);
    // The even terms need not wait for the second root.
    vec3 even = 0.081306 * light - 0.064617 + 1.122596 * square_root;
    vec3 curve = even + (0.196173 - 0.335423 * square_root) * sqrt(square_root);
    return mix(color * 12.92, curve, greaterThan(color, vec3(0.0031308)));
}

// Where nothing is blended, encoding here is much quicker than leaving it to llvmpipe.
vec3 encode_for_target(vec3 color) {
#ifdef SRGB_OUTPUT
    return srgb_from_linear(color);
#else
    return color;
#endif
}
