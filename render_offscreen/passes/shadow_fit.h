// Chooses the cameras from which shadow maps are drawn.
//
// Every choice is rounded to coarse steps. So it stays the same while bodies move a little, which keeps
// shadow edges still and lets maps be reused; yet it depends on nothing but the present frame.
#pragma once

#include "render_offscreen/passes/lights.h"

// The depths, as the camera measures them, over which the sun's shadows can be seen.
typedef struct Cascades {
    int count;
    float ends[SHADOW_MAX_CASCADES + 1]; // cascade n covers ends[n] to ends[n + 1]
} Cascades;

Cascades cascades_choose(const Pass *pass, const Lens *lens, const CellTree *cells, const ItemList *in_view,
                         Vec3 sun_direction);

// These append the items that may cast a shadow into the map. The first returns false if there are none.
// The sun's covers the view from `near` to `far`, with texels no finer than `least_texel` metres.
bool shadow_fit_sun(const Lens *lens, float near, float far, const CellTree *cells, Vec3 direction, int size,
                    float least_texel, Camera *camera, ItemList *casters);
void shadow_fit_spot(const PlacedLight *lamp, const CellTree *cells, int size, Camera *camera, ItemList *casters);
