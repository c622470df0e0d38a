// Terrain with caves and overhangs: a density field that is meshed in chunks as they are needed.
//
//     {"type": "terrain", "radius": 500, "noise": {"amplitude": 20, "wavelength": 150},
//      "caves": {"width": 6}}
//
// It holds no simulation state. Physics asks it for the triangles in a box, and gets the same ones whether
// their chunk was built ahead on a worker, on the spot, or for another world.
#pragma once

#include "sim/definitions/shape.h"
#include "sim/features/terrain/chunk_cache.h"
#include "sim/features/terrain/field.h"
#include "sim/world/feature.h"

typedef struct ColorBand {
    float height;
    Color color;
} ColorBand;

// It lives as long as its shape's collider.
struct Terrain {
    DensityField field;
    float detail;
    bool draws_splats;
    List bands; // of ColorBand, by height
    Color cliff_color;
    ChunkCache *solid_chunks, *drawn_chunks;
    Arena arena;
};

// Has chunks built ahead of the bodies that will need them.
extern const struct Feature terrain_feature;
