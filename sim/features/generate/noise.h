// Seeded fractal gradient noise in 3D, in layers with shaping filters.
//
//     "noise": [{"amplitude": 20, "wavelength": 200, "octaves": 5, "filter": "ridged"},
//               {"amplitude": 0.5, "wavelength": 8}]
//
// The SIMD path does the same operations in the same order as the scalar one, so the bits are the same.
#pragma once

#include "sim/formats/scene_reader.h"

// Coordinates must be smaller than this.
#define NOISE_MAX_COORDINATE 1e6

typedef enum NoiseFilter {
    NOISE_PLAIN,
    NOISE_RIDGED,
    NOISE_BILLOW
} NoiseFilter;

typedef struct NoiseLayer {
    float amplitude, wavelength;
    int octaves;
    float gain, lacunarity;
    int seed;
    NoiseFilter filter;
    int power, terraces;
    float floor;
    bool overhangs;
} NoiseLayer;

extern const Schema noise_layer_schema;

// A custom field for one layer or a list: a List of NoiseLayer. Layers with no seed get different ones.
FieldRead noise_read_layers;
#define NOISE_LAYERS_SCHEMA                                                                                  \
    "{\"anyOf\":[{\"$ref\":\"#/$defs/noise\"},{\"type\":\"array\",\"items\":{\"$ref\":\"#/$defs/noise\"}}]}"

typedef struct NoisePoints {
    const float *x, *y, *z;
    size_t count;
} NoisePoints;

// Adds the layer's value, which is within its amplitude, at each point.
void noise_add(const NoiseLayer *layer, NoisePoints points, float *sums);
// The same, never with SIMD. For tests and benchmarks.
void noise_add_scalar(const NoiseLayer *layer, NoisePoints points, float *sums);
