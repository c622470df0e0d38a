// The body of the noise function, which noise.c includes once for each width. It needs:
//   KERNEL(name)                    a name for this width, and KERNEL_ATTRIBUTES
//   Floats, Ints, Bits              float, int32_t and uint32_t, or vectors of them
//   CONVERT(value, Type)            by value

KERNEL_ATTRIBUTES static inline Floats KERNEL(slope)(Bits hash, Floats x, Floats y, Floats z) {
    hash = (hash ^ hash >> 15) * 0x2C1B3C6DU;
    hash = (hash ^ hash >> 13) * 0x297A2D39U;
    // The top three bytes, taken as signed, are the gradient.
    return CONVERT((Ints)hash >> 24, Floats) * x + CONVERT((Ints)(hash << 8) >> 24, Floats) * y +
           CONVERT((Ints)(hash << 16) >> 24, Floats) * z;
}

KERNEL_ATTRIBUTES static inline Bits KERNEL(bits_of)(Floats value) {
    Bits bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

KERNEL_ATTRIBUTES static inline Floats KERNEL(magnitude)(Floats value) {
    Bits bits = KERNEL(bits_of)(value) & 0x7FFFFFFFU;
    memcpy(&value, &bits, sizeof value);
    return value;
}

// Gives the cell, and leaves the place within it.
KERNEL_ATTRIBUTES static inline Bits KERNEL(split)(Floats *coordinate) {
    Ints cell = CONVERT(*coordinate, Ints);
    cell += (Ints)KERNEL(bits_of)(*coordinate - CONVERT(cell, Floats)) >> 31;
    *coordinate -= CONVERT(cell, Floats);
    return (Bits)cell;
}

KERNEL_ATTRIBUTES static inline Floats KERNEL(blend)(Floats from, Floats to, Floats place) {
    return from + (to - from) * (place * place * place * (place * (place * 6.0F - 15.0F) + 10.0F));
}

// One face of a cell: `hash` covers the seed and the cell's z.
KERNEL_ATTRIBUTES static inline Floats KERNEL(face)(Bits hash, Floats x, Floats y, Floats z) {
    Floats near =
        KERNEL(blend)(KERNEL(slope)(hash, x, y, z), KERNEL(slope)(hash + X_STRIDE, x - 1.0F, y, z), x);
    hash += Y_STRIDE;
    Floats far = KERNEL(blend)(KERNEL(slope)(hash, x, y - 1.0F, z),
                               KERNEL(slope)(hash + X_STRIDE, x - 1.0F, y - 1.0F, z), x);
    return KERNEL(blend)(near, far, y);
}

KERNEL_ATTRIBUTES static inline Floats KERNEL(octave)(uint32_t seed, Floats x, Floats y, Floats z) {
    Bits hash =
        KERNEL(split)(&x) * X_STRIDE + KERNEL(split)(&y) * Y_STRIDE + KERNEL(split)(&z) * Z_STRIDE + seed;
    return KERNEL(blend)(KERNEL(face)(hash, x, y, z), KERNEL(face)(hash + Z_STRIDE, x, y, z - 1.0F), z) *
           GRADIENT_SCALE;
}

// Fills `values` for as many of the points as make whole vectors, and returns how many that is.
KERNEL_ATTRIBUTES static size_t KERNEL(fractal)(const Octaves *octaves, NoisePoints points, float *values) {
    size_t lanes = sizeof(Floats) / sizeof *values;
    size_t done = 0;
    for (; done + lanes <= points.count; done += lanes) {
        Floats x;
        Floats y;
        Floats z;
        memcpy(&x, points.x + done, sizeof x);
        memcpy(&y, points.y + done, sizeof y);
        memcpy(&z, points.z + done, sizeof z);
        Floats sum = {0};
        for (int i = 0; i < octaves->count; i++) {
            Octave octave = octaves->items[i];
            Floats value =
                KERNEL(octave)(octave.seed, x * octave.frequency + octave.shift,
                               y * octave.frequency + octave.shift, z * octave.frequency + octave.shift);
            if (octaves->folds) {
                value = KERNEL(magnitude)(value) * 2.0F - 1.0F;
            }
            sum += value * octave.weight;
        }
        memcpy(values + done, &sum, sizeof sum);
    }
    return done;
}
