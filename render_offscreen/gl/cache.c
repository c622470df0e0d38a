#include "render_offscreen/gl/cache.h"

#include "sim/definitions/shape.h"

enum {
    MAX_IDLE_FRAMES = 1000
};

void *cache_find(Cache *cache, CacheKey key) {
    CacheEntry *entry = map_get(&cache->entries, &key, sizeof key);
    if (entry) {
        entry->last_used = cache->frame;
    }
    return entry;
}

void *cache_add(Cache *cache, CacheEntry entry, size_t size) {
    CacheEntry *added = memory_zeroed(1, size);
    *added = entry;
    added->last_used = cache->frame;
    asset_retain(entry.asset);
    if (entry.shape) {
        shape_retain(entry.shape);
    }
    map_put(&cache->entries, &entry.key, sizeof entry.key, added);
    return added;
}

static bool is_stale(const Cache *cache, const CacheEntry *entry) {
    return (entry->asset && !asset_is_shared(entry->asset)) ||
           (entry->shape && !refcount_is_shared(&entry->shape->references)) ||
           cache->frame - entry->last_used > (entry->is_fleeting ? 0 : MAX_IDLE_FRAMES);
}

static void remove_entries(Cache *cache, bool all) {
    ARRAY(CacheEntry *) stale = {0};
    size_t position = 0;
    for (CacheEntry *entry; (entry = map_next(&cache->entries, &position));) {
        if (all || is_stale(cache, entry)) {
            ARRAY_PUSH(&stale, entry);
        }
    }
    for (size_t i = 0; i < stale.count; i++) {
        CacheEntry *entry = stale.items[i];
        map_remove(&cache->entries, &entry->key, sizeof entry->key);
        entry->destroy(entry);
        asset_release(entry->asset);
        if (entry->shape) {
            shape_release(entry->shape);
        }
        free(entry);
    }
    ARRAY_FREE(&stale);
}

void cache_sweep(Cache *cache) {
    remove_entries(cache, false);
}

size_t cache_bytes(const Cache *cache) {
    size_t bytes = 0;
    size_t position = 0;
    for (const CacheEntry *entry; (entry = map_next(&cache->entries, &position));) {
        bytes += entry->bytes;
    }
    return bytes;
}

void cache_free(Cache *cache) {
    remove_entries(cache, true);
    map_free(&cache->entries);
}
