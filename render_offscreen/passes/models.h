// Draws items: one instanced draw for each run that shares a mesh, a finish and a set of lamps.
#pragma once

#include "render_offscreen/passes/frame.h"

typedef enum Purpose {
    PURPOSE_OPAQUE,
    PURPOSE_TRANSPARENT,
    PURPOSE_SHADOW,
    PURPOSE_SENSOR,
    PURPOSE_MOTION,
} Purpose;

// Draws those of the list that belong in such a pass; and the planes that do.
void models_draw(Shot *shot, const Lens *lens, const DrawList *list, Purpose purpose);
