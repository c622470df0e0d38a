// Depth, ids and normals, from one pass of their own that neither anti-aliasing nor effects touch.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// Fills in those that the request asks for.
void sensors_draw(FrameState *frame, RenderResult *result);
