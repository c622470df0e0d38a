// Draws the request's overlay list.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// Does nothing for a monitor.
void overlay_draw(Shot *shot, const Target *target);
