// Builds what is drawn over a frame from snapshots alone: the debugging overlays and the scene's hud.
#pragma once

#include "render_offscreen/overlay/overlay_request.h"

// Ends with NULL.
extern const char *const overlay_names[];

void overlay_build(const OverlayRequest *request, OverlayList *list);
