#include "sim/features/terrain/chunk_cache.h"

#include "base/error.h"
#include "base/forking.h"

// Releasing a chunk and counting its bytes take locks that a fork() waits for, as it does for the cache's. So
// both are done once that is unlocked.
typedef ARRAY(CachedChunk *) DroppedChunks;

ChunkCache *chunk_cache_create(size_t most_bytes, uint64_t kept_rounds, Metric *metric) {
    ChunkCache *cache = NEW(ChunkCache);
    *cache = (ChunkCache){.most_bytes = most_bytes, .kept_rounds = kept_rounds, .metric = metric};
    pthread_mutex_init(&cache->lock, NULL);
    fork_add_lock(&cache->lock);
    return cache;
}

void chunk_release(const CachedChunk *chunk) {
    if (chunk && refcount_release(&chunk->references)) {
        chunk->destroy((CachedChunk *)chunk);
    }
}

static void drop_before(ChunkCache *cache, uint64_t round, DroppedChunks *dropped) {
    size_t first = dropped->count;
    size_t position = 0;
    for (CachedChunk *chunk; (chunk = map_next(&cache->chunks, &position));) {
        if (chunk->last_round < round) {
            ARRAY_PUSH(dropped, chunk);
        }
    }
    for (size_t i = first; i < dropped->count; i++) {
        const CachedChunk *chunk = dropped->items[i];
        map_remove(&cache->chunks, chunk->key, chunk->key_size);
        cache->bytes -= chunk->bytes;
    }
}

static void release_dropped(const ChunkCache *cache, DroppedChunks *dropped) {
    for (size_t i = 0; i < dropped->count; i++) {
        metric_add(cache->metric, -(double)dropped->items[i]->bytes);
        chunk_release(dropped->items[i]);
    }
    ARRAY_FREE(dropped);
}

void chunk_cache_destroy(ChunkCache *cache) {
    DroppedChunks dropped = {0};
    drop_before(cache, UINT64_MAX, &dropped);
    release_dropped(cache, &dropped);
    map_free(&cache->chunks);
    fork_remove_lock(&cache->lock);
    pthread_mutex_destroy(&cache->lock);
    free(cache);
}

void chunk_cache_end_round(ChunkCache *cache) {
    DroppedChunks dropped = {0};
    pthread_mutex_lock(&cache->lock);
    if (++cache->round % cache->kept_rounds == 0) {
        drop_before(cache, cache->round - cache->kept_rounds, &dropped);
    }
    pthread_mutex_unlock(&cache->lock);
    release_dropped(cache, &dropped);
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
    DroppedChunks dropped = {0};
    pthread_mutex_lock(&cache->lock);
    if (cache->bytes + chunk->bytes > cache->most_bytes) {
        drop_before(cache, cache->round, &dropped);
        // If this round alone nearly fills it, starting afresh saves a search at every addition.
        drop_before(cache, cache->bytes > cache->most_bytes / 4 * 3 ? UINT64_MAX : 0, &dropped);
    }
    bool is_new = !map_get(&cache->chunks, key, key_size);
    if (is_new) {
        chunk->last_round = cache->round;
        refcount_retain(&chunk->references);
        map_put(&cache->chunks, key, key_size, chunk);
        cache->bytes += chunk->bytes;
    }
    pthread_mutex_unlock(&cache->lock);
    release_dropped(cache, &dropped);
    if (is_new) {
        metric_add(cache->metric, (double)chunk->bytes);
    }
}
