// The background, and the light and fog that come with it. Up is +Z, unless the scene has gravity sources:
// then it is away from the one whose surface is nearest the camera.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// Fills the bound colour target with the colour of the horizon.
void sky_clear(const Shot *shot);
// Wherever nothing opaque is. `target_is_clear` says that those pixels are as sky_clear left them.
void sky_draw(Shot *shot, bool target_is_clear);
// Whether sky_draw sets every pixel that an opaque pass has not, so that nothing of sky_clear is left.
bool sky_fills_the_rest(const Shot *shot);
// For sky.glsl, and the ambient light.
Variant sky_variant(const Shot *shot);
void sky_set_uniforms(const Shot *shot, GLuint program);
