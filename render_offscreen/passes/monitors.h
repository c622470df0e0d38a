// Views that materials show. Each is drawn once a frame, before any picture in which it can be seen.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// Draws those in the shot's view. The frame fails if one of them would have to show itself.
void monitors_draw(const Shot *shot);
