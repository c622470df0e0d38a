// Finds a camera that shows one body, and its ghost, with nothing in the way.
#pragma once

#include "base/text.h"
#include "render_offscreen/frames/frame_service.h"

// Set the first members, and zero the rest.
typedef struct CloseLook {
    FrameService *frames;
    Snapshot *snapshot;    // loses the bodies that hide it from every side
    const Snapshot *ghost; // or NULL
    const BodyState *body,
        *twin; // in the run and in its ghost; either may be NULL, and both outlast the look

    FrameParameters parameters; // starts as the default
    TextList left_out;          // the names of those bodies; the caller frees it
} CloseLook;

// Leaves the parameters as they are if the body has no bounds.
void close_look_find(CloseLook *look);
