// Runs a stage's list of passes for one camera.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// Draw the monitors in view first.
//
// The finished picture: sRGB, of the camera's size. If the frame has failed, what it holds means nothing.
Target *picture_draw(Shot *shot);
