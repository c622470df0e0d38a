#include "render_offscreen/passes/shadow_cache.h"

enum {
    MAX_IDLE_FRAMES = 100
};

static void clear_set(ShadowSet *set) {
    target_destroy(set->maps);
    target_destroy(set->still_maps);
    *set = (ShadowSet){0};
}

ShadowSet *shadow_cache_take(ShadowCache *cache, Hash owner, int size, int layers) {
    ShadowSet *chosen = &cache->sets[0];
    for (ShadowSet *set = cache->sets; set < cache->sets + KEPT_SHADOW_SETS && chosen->owner != owner;
         set++) {
        chosen = set->owner == owner || set->last_used < chosen->last_used ? set : chosen;
    }
    if (!chosen->maps || chosen->maps->width != size || chosen->maps->layers < layers) {
        clear_set(chosen);
        chosen->maps = target_create(FORMAT_DEPTH32F, size, size, layers);
    }
    chosen->owner = owner;
    chosen->last_used = cache->frame;
    chosen->layers_in_use = layers;
    return chosen;
}

void shadow_cache_start_frame(ShadowCache *cache) {
    cache->frame++;
    for (ShadowSet *set = cache->sets; set < cache->sets + KEPT_SHADOW_SETS; set++) {
        set->layers_in_use = 0;
        if (cache->frame - set->last_used > MAX_IDLE_FRAMES) {
            clear_set(set);
        }
    }
}

size_t shadow_cache_bytes(const ShadowCache *cache) {
    size_t bytes = 0;
    for (const ShadowSet *set = cache->sets; set < cache->sets + KEPT_SHADOW_SETS; set++) {
        bytes +=
            (set->maps ? target_bytes(set->maps) : 0) + (set->still_maps ? target_bytes(set->still_maps) : 0);
    }
    return bytes;
}

void shadow_cache_free(ShadowCache *cache) {
    for (int i = 0; i < KEPT_SHADOW_SETS; i++) {
        clear_set(&cache->sets[i]);
    }
}
