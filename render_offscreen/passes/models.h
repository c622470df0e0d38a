// Draws items: one instanced draw for each run that shares a mesh, a material and a set of lamps.
#pragma once

#include "render_offscreen/passes/frame_state.h"

typedef enum ModelPass {
    MODEL_PASS_OPAQUE,
    MODEL_PASS_TRANSPARENT,
    MODEL_PASS_SHADOW,
    MODEL_PASS_SENSOR,
    MODEL_PASS_MOTION,
} ModelPass;

// Draws those of the list that belong in such a pass; and the planes that do.
void models_draw(Shot *shot, const Frustum *frustum, const DrawList *list, ModelPass pass);
// The level of its mesh that MODEL_PASS_SHADOW draws.
int models_shadow_level(const RenderScene *scene, const DrawItem *item, const Frustum *frustum);
