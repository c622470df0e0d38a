#pragma once

#include <stdint.h>

#include "render_offscreen/outputs/render_stats.h"

typedef enum RenderOutput {
    RENDER_COLOR = 1,
    RENDER_DEPTH = 2,
    RENDER_IDS = 4,
    RENDER_NORMALS = 8,
} RenderOutput;

// Each has the camera's size and its top row first, or is NULL if it was not asked for. Sensor outputs are
// sampled at pixel centres, and show translucent surfaces as solid, but not sensor bodies.
typedef struct RenderResult {
    int width, height;
    uint8_t *color; // sRGB in RGBA8; alpha means nothing
    float *depth;   // metres along the optical axis; infinity where nothing is
    uint32_t *ids;  // 0 for nothing, and for scenery that is no body
    float *normals; // three floats, in the camera's frame; zero where nothing is
    RenderStats stats;
} RenderResult;

void render_result_free(RenderResult *result);
