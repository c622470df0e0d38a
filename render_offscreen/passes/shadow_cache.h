// The shadow maps that are kept from frame to frame, for the few cameras that were drawn last.
#pragma once

#include "render_offscreen/gl/target.h"
#include "render_offscreen/passes/lights.h"

enum {
    MAX_SHADOW_LAYERS = SHADOW_MAX_CASCADES + MAX_SHADOWED_LAMPS * CUBE_FACES,
    KEPT_SHADOW_SETS = 3
};

// The maps of one camera, with hashes of what each layer holds.
typedef struct ShadowSet {
    Target *maps, *still_maps;
    Hash contents[MAX_SHADOW_LAYERS], still_contents[MAX_SHADOW_LAYERS];
    Hash wanted_still[MAX_SHADOW_LAYERS]; // by the latest frame, whether or not it kept a copy
    Hash owner;                           // which view it was last drawn for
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
