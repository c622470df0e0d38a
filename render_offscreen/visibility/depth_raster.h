// Fills triangles into a map of depths on the CPU, eight texels at a time and with no shader to call.
//
// It follows OpenGL's rules, and rounds each step as llvmpipe does, so either can draw any part of a map.
#pragma once

#include "render_offscreen/visibility/silhouette.h"

enum {
    DEPTH_RASTER_MAX_SIZE = 2048, // of a map, so that its edge functions fit in 32 bits
    DEPTH_RASTER_LANES = 8
};

// The rows of a frustum's map that one thread fills. A greater depth is nearer.
typedef struct DepthBand {
    const Frustum *frustum;
    float *depths; // of the map's row 0
    size_t stride; // floats a row: at least the width, rounded up to DEPTH_RASTER_LANES
    PixelSpan rows;
} DepthBand;

// Only on x86-64 with AVX2 and FMA.
bool depth_raster_is_supported(void);

// Nothing is clipped, so the mesh must lie wholly inside the frustum. `transform` is measured from the eye.
// The material says which sides show. Meshes are quickest in order from the nearest.
void depth_raster_draw(const DepthBand *band, const SmallMesh *mesh, const Affine *transform,
                       const DrawMaterial *material);

// True only if what the band holds lies in front of all that is within this rectangle and these depths.
bool depth_raster_hides(const DepthBand *band, PixelRect rect, float nearest, float farthest);
