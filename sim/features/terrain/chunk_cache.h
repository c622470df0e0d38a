// Chunks that have been built, kept while they are in use. Thread-safe. A chunk is a pure function of its
// key, so what the cache holds never affects a result: only how long it takes.
#pragma once

#include <pthread.h>
#include <stdint.h>

#include "base/map.h"
#include "base/memory.h"
#include "base/metrics.h"

// The start of each chunk's own struct.
typedef struct CachedChunk {
    RefCount references;
    size_t bytes;
    void (*destroy)(struct CachedChunk *chunk);
    // The cache's own.
    uint64_t last_round;
    uint8_t key[48];
    size_t key_size;
} CachedChunk;

typedef struct ChunkCache {
    pthread_mutex_t lock;
    Map chunks;
    size_t bytes, most_bytes;
    uint64_t round, kept_rounds;
    Metric *metric; // follows `bytes`
} ChunkCache;

// A chunk leaves once it has gone unused for `kept_rounds`, or sooner if there are more than `most_bytes`.
ChunkCache *chunk_cache_create(size_t most_bytes, uint64_t kept_rounds, Metric *metric);
void chunk_cache_destroy(ChunkCache *cache);
void chunk_cache_end_round(ChunkCache *cache);

// The caller releases the chunk. NULL if it is not there.
const CachedChunk *chunk_cache_find(ChunkCache *cache, const void *key, size_t key_size);
// The cache shares the chunk, unless another thread has just added its equal.
void chunk_cache_add(ChunkCache *cache, const void *key, size_t key_size, CachedChunk *chunk);
void chunk_release(const CachedChunk *chunk);
