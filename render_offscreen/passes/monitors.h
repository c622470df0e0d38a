// Views that materials show. Each is drawn once a frame, before any picture in which it can be seen.
#pragma once

#include "render_offscreen/passes/frame.h"

// Draws those in the shot's view. The frame fails if one of them would have to show itself.
void monitors_draw(const Shot *shot);
// 0, which reads as black, for a view that was not drawn and for NULL.
GLuint monitor_texture(const Frame *frame, const View *view);
