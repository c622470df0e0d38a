// The targets that the latest frame left behind, for people to look at.
#pragma once

#include "render_offscreen/passes/frame_state.h"

void target_list_write(const Renderer *renderer, RenderStats *stats);
bool target_list_read(Renderer *renderer, const char *name, RenderResult *result, Error *error);
