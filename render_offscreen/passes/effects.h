// Passes that make one picture from others.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// All three targets have the shot's drawn size, and `output` is neither input.
void effect_apply(Shot *shot, const Pass *pass, const Target *input, const Target *second_input,
                  const Target *output);
// Copies a picture to one of the same size or half of it. Under a clear sky it takes its alpha from
// `coverage`.
void effect_resolve(Shot *shot, const Target *input, const Target *coverage, const Target *output);
