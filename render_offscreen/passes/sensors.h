// Depth, ids and normals, from one pass of their own that neither anti-aliasing nor effects touch.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// Fills in those that the request asks for.
void sensors_draw(FrameState *frame, RenderResult *result);

// The output that this pass drew into the target, or NULL if the target is another pass's.
const OutputType *sensor_output_in(const Target *target);
// The caller frees the image.
void *sensor_read(TargetPool *pool, const Target *target, const OutputType *type);
