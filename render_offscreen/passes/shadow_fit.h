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

Cascades cascades_choose(const Pass *pass, const Frustum *frustum, const CellTree *cells,
                         const ItemList *in_view, Vec3 sun_direction);

typedef struct Interval {
    float low, high;
} Interval;

// What a cascade's map must hold, along the sun's axes.
typedef struct SunBox {
    Quat rotation;
    Interval sides[3];
} SunBox;

// For the view from `near` to `far`. Appends the items that may cast a shadow there.
SunBox sun_box_fit(const Frustum *frustum, float near, float far, const CellTree *cells, Vec3 direction,
                   ItemList *casters);
// The metres that its map will span.
float sun_box_width(const SunBox *box);
// Its texels are no finer than `least_texel` metres.
Camera sun_box_camera(const SunBox *box, int size, float least_texel);

// Appends the items that may cast a shadow in a spot's beam, or in one `face` of the cube round a point
// light.
void shadow_fit_lamp(const PlacedLight *lamp, int face, const CellTree *cells, int size, Camera *camera,
                     ItemList *casters);
