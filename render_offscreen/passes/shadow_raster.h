// Draws a shadow map's small, solid casters on the CPU, which is several times as quick as llvmpipe. Such a
// caster has a SmallMesh, no holes, and no part outside the map.
#pragma once

#include "render_offscreen/passes/frame_state.h"

// Whether that would save more than it costs to hand OpenGL the map, and to do without a kept copy of the
// still casters. The answer never depends on earlier frames. On a GPU it is no.
bool shadow_raster_pays(const FrameState *frame, const Frustum *frustum, const ItemList *still,
                        const ItemList *moving);

// Replaces all that the layer holds, and leaves in `casters` those that OpenGL must add. While other threads
// draw, this one does shot_choose_drawn.
void shadow_raster_draw(Shot *shot, const Frustum *frustum, ItemList *casters, ShadowSet *set, int layer);
