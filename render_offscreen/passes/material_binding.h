// Hands a material's numbers and pictures to model.vert and the fragment shaders that go with it.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// `program` is in use, and was built for `variant`, which may leave out some of the material's.
void material_bind(FrameState *frame, const DrawMaterial *material, Variant variant, GLuint program);
