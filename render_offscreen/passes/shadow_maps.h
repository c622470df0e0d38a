// Draws the shadow maps of one camera, and keeps them for later frames.
//
// A map is reused if its camera and all that is drawn in it are the same. Failing that, it starts from a
// copy that holds only the static and sleeping bodies. Where much moves, it starts instead from what
// shadow_raster.h draws on the CPU. The nearest depth wins in any order, so none of this changes a pixel.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// Fills in the shot's `shadows`.
void shadows_draw(Shot *shot, const Pass *pass);
