// What is drawn over a frame, as plain lists that the CPU builds and the renderer draws, lines first.
// Colours are sRGB with straight alpha, blended in that form after tone mapping. Sizes are in pixels of the
// finished picture, whatever the anti-aliasing. Overlays never reach depth, ids or normals.
#pragma once

#include <stdint.h>

#include "base/memory.h"
#include "sim/assets/image.h"
#include "sim/math/vector.h"

typedef struct Rgba {
    uint8_t r, g, b, a;
} Rgba;

typedef struct OverlayLine {
    Vec3 from, to; // in the world; either end may be behind the camera
    Rgba color;
    float width;
} OverlayLine;

typedef ARRAY(OverlayLine) OverlayLines;

// Upright on the screen, with (0, 0) at the picture's top left corner, and in a texture likewise.
typedef struct OverlayQuad {
    float left, top, right, bottom;
    float uv[4];        // at the left, top, right and bottom
    Rgba color;         // multiplies the image
    const Asset *image; // a sprite or a page of glyphs, to cache by its id; NULL for plain colour
} OverlayQuad;

// Empty when zeroed.
typedef struct OverlayList {
    OverlayLines lines;        // hidden by what is in front, but not by the surface that they lie on
    OverlayLines lines_on_top; // never hidden
    ARRAY(OverlayQuad) quads;  // in drawing order; neighbours with one image can share a draw
    AssetSet images;           // keeps the quads' images alive
} OverlayList;

bool overlay_list_is_empty(const OverlayList *list);
void overlay_list_free(OverlayList *list);
