// The shadow maps that are kept from frame to frame, for the few cameras that were drawn last.
#pragma once

#include "render_offscreen/gl/target.h"
#include "render_offscreen/passes/lights.h"
#include "render_offscreen/visibility/depth_raster.h"

enum {
    MAX_SHADOW_LAYERS = SHADOW_MAX_CASCADES + MAX_SHADOWED_LAMPS * CUBE_FACES,
    KEPT_SHADOW_SETS = 3,
    SHADOW_STRIP_ROWS = 16,
    MAX_SHADOW_STRIPS = DEPTH_RASTER_MAX_SIZE / SHADOW_STRIP_ROWS
};

// The columns of each strip of a layer's rows outside which it is empty. Only shadow_raster_draw finds them.
typedef struct FilledColumns {
    bool is_known;
    PixelSpan strips[MAX_SHADOW_STRIPS];
} FilledColumns;

// The maps of one camera, with hashes of what each layer holds.
typedef struct ShadowSet {
    Target *maps, *still_maps;
    Hash contents[MAX_SHADOW_LAYERS], still_contents[MAX_SHADOW_LAYERS];
    Hash wanted_still[MAX_SHADOW_LAYERS]; // by the latest frame, whether or not it kept a copy
    Hash owner;                           // which view it was last drawn for
    FilledColumns filled[MAX_SHADOW_LAYERS];
    uint64_t last_used;
    int layers_in_use; // by the latest frame
} ShadowSet;

// Empty when zeroed.
typedef struct ShadowCache {
    ShadowSet sets[KEPT_SHADOW_SETS];
    uint64_t frame;
} ShadowCache;

// The owner's set, or else the one that has lain unused for longest, with maps of this size.
ShadowSet *shadow_cache_take(ShadowCache *cache, Hash owner, int size, int layers);
// Frees the maps that no recent frame has used.
void shadow_cache_start_frame(ShadowCache *cache);
size_t shadow_cache_bytes(const ShadowCache *cache);
void shadow_cache_free(ShadowCache *cache);
