// Puts items in order of depth, and drops those that cannot show in any pixel.
//
// It works through them from the nearest, keeping one bit for each pixel: whether a solid box or sphere that
// lies wholly in front of the current item covers it. It uses nothing from earlier frames.
#pragma once

#include "render_offscreen/visibility/silhouette.h"

// By their nearest points. Equal ones keep their order.
void items_sort_near_first(ItemList *items, const RenderScene *scene, const Frustum *frustum);
// By their centres, likewise.
void items_sort_far_first(ItemList *items, const RenderScene *scene, const Frustum *frustum);

// What one camera draws. Empty when zeroed.
typedef struct DrawList {
    ItemList items;   // near first, without planes
    PixelRect *rects; // by item; NULL unless hidden ones were dropped
} DrawList;

void draw_list_drop_hidden(DrawList *list, const RenderScene *scene, const Frustum *frustum);
// Holds every pixel in which one of its items, a traceable sphere, may show.
PixelRect draw_list_rect(const DrawList *list, uint32_t index, const RenderScene *scene,
                         const Frustum *frustum);
void draw_list_free(DrawList *list);
