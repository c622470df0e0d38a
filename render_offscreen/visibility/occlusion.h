// Puts items in order of depth, and drops those that cannot show in any pixel.
//
// It works through them from the nearest, keeping one bit for each pixel: whether a solid box or sphere that
// lies wholly in front of the current item covers it. It uses nothing from earlier frames.
#pragma once

#include "render_offscreen/scenery/scenery.h"
#include "render_offscreen/visibility/lens.h"

// By their nearest points. Equal ones keep their order.
void items_sort_near_first(ItemList *items, const Scenery *scenery, const Lens *lens);
// By their centres, likewise.
void items_sort_far_first(ItemList *items, const Scenery *scenery, const Lens *lens);

// `items` must be sorted near first, and hold no plane.
void items_drop_hidden(ItemList *items, const Scenery *scenery, const Lens *lens);
