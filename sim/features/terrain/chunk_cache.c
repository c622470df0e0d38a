#include "sim/features/terrain/chunk_cache.h"

#include "base/error.h"

ChunkCache *chunk_cache_create(size_t most_bytes, uint64_t kept_rounds, Metric *metric) {
    ChunkCache *cache = NEW(ChunkCache);
    *cache = (ChunkCache){.most_bytes = most_bytes, .kept_rounds = kept_rounds, .metric = metric};
    pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void chunk_release(const CachedChunk *chunk) {
    if (chunk && refcount_release(&chunk->references)) {
        chunk->destroy((CachedChunk *)chunk);
    }
}

static void drop_before(ChunkCache *cache, uint64_t round) {
    ARRAY(CachedChunk *) stale = {0};
    size_t position = 0;
    for (CachedChunk *chunk; (chunk = map_next(&cache->chunks, &position));) {
        if (chunk->last_round < round) {
            ARRAY_PUSH(&stale, chunk);
        }
    }
    for (size_t i = 0; i < stale.count; i++) {
        CachedChunk *chunk = stale.items[i];
        map_remove(&cache->chunks, chunk->key, chunk->key_size);
        cache->bytes -= chunk->bytes;
        metric_add(cache->metric, -(double)chunk->bytes);
        chunk_release(chunk);
    }
    ARRAY_FREE(&stale);
}

void chunk_cache_destroy(ChunkCache *cache) {
    drop_before(cache, UINT64_MAX);
    map_free(&cache->chunks);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

void chunk_cache_end_round(ChunkCache *cache) {
    pthread_mutex_lock(&cache->lock);
    if (++cache->round % cache->kept_rounds == 0) {
        drop_before(cache, cache->round - cache->kept_rounds);
    }
    pthread_mutex_unlock(&cache->lock);
}

const CachedChunk *chunk_cache_find(ChunkCache *cache, const void *key, size_t key_size) {
    pthread_mutex_lock(&cache->lock);
    CachedChunk *chunk = map_get(&cache->chunks, key, key_size);
    if (chunk) {
        chunk->last_round = cache->round;
        refcount_retain(&chunk->references);
    }
    pthread_mutex_unlock(&cache->lock);
    return chunk;
}

void chunk_cache_add(ChunkCache *cache, const void *key, size_t key_size, CachedChunk *chunk) {
    ASSERT(key_size <= sizeof chunk->key);
    memcpy(chunk->key, key, key_size);
    chunk->key_size = key_size;
    pthread_mutex_lock(&cache->lock);
    if (cache->bytes + chunk->bytes > cache->most_bytes) {
        drop_before(cache, cache->round);
        // If this round alone nearly fills it, starting afresh saves a search at every addition.
        drop_before(cache, cache->bytes > cache->most_bytes / 4 * 3 ? UINT64_MAX : 0);
    }
    if (!map_get(&cache->chunks, key, key_size)) {
        chunk->last_round = cache->round;
        refcount_retain(&chunk->references);
        map_put(&cache->chunks, key, key_size, chunk);
        cache->bytes += chunk->bytes;
        metric_add(cache->metric, (double)chunk->bytes);
    }
    pthread_mutex_unlock(&cache->lock);
}
