// A model's splats in the 16 bytes each that splats.glsl reads.
#pragma once

#include "render_offscreen/geometry/affine.h"
#include "sim/assets/model.h"

// Each number runs over the whole of its type.
typedef struct PackedSplat {
    uint16_t position[3]; // across the extent
    uint16_t radius;      // up to the length of the extent's `half`
    uint8_t normal[3];    // from -1 to 1
    uint8_t thickness;    // half of it, up to the radius
    uint8_t color[4];
} PackedSplat;

// Round all that they cover.
Bounds splats_bounds(const Model *model);
// The caller frees them. Each is made a little larger, to cover what it did before rounding.
PackedSplat *splats_pack(const Model *model, Extent extent);
