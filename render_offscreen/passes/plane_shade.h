// Where the sun's shadows can fall on an endless plane. The rest of it need not read the shadow maps, which
// takes llvmpipe longer than all else that it does for a pixel of the ground.
#pragma once

#include "render_offscreen/passes/frame_state.h"

enum {
    MAX_SUNLIT_RECTS = 4
};

// Rectangles that fill the picture between them, and do not overlap.
typedef struct PlaneShade {
    PixelRect shaded; // may be empty
    PixelRect sunlit[MAX_SUNLIT_RECTS];
    size_t sunlit_count;
} PlaneShade;

// For a shot with sun shadows. False if too little is surely sunlit to pay for a second program.
bool plane_shade_find(const Shot *shot, const DrawItem *plane, PlaneShade *shade);
