// A terrain as a density field: positive inside the ground, and roughly the metres to its surface.
#pragma once

#include "sim/features/generate/noise.h"

typedef struct Caves {
    float width; // 0 for none
    float wavelength, depth;
    int seed;
} Caves;

typedef struct DensityField {
    float radius;  // of a planet, or 0 for a slab of land
    float size[2]; // of a slab
    float cell;    // the side of the finest cells
    List layers;   // of NoiseLayer
    Caves caves;

    // These follow from the rest. Every surface lies between the two heights.
    float lowest, highest;
    Bounds bounds;
} DensityField;

void field_measure(DensityField *field);
Hash field_hash(const DensityField *field);

// A point's density depends on that point alone, never on the others that it is sampled with.
void field_sample(const DensityField *field, const Vec3 *points, size_t count, float *densities);
// False only if the density has one sign in all of the box.
bool field_may_have_surface(const DensityField *field, Bounds box);

// Above the radius, or above z = 0.
float field_height(const DensityField *field, Vec3 point);
Vec3 field_up(const DensityField *field, Vec3 point);
