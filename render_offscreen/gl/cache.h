// What the renderer keeps on the GPU between frames, by key. An entry goes when nothing else uses what it
// was made from, or when no frame has needed it for a long time.
#pragma once

#include <stdint.h>

#include "base/hash.h"
#include "base/map.h"
#include "sim/assets/asset.h"

typedef struct Shape Shape;

typedef struct CacheKey {
    Digest digest;
    uint64_t variant;
} CacheKey;

// The first member of every cached thing.
typedef struct CacheEntry {
    CacheKey key;
    const Asset *asset; // retained, or NULL
    const Shape *shape; // likewise
    size_t bytes;
    bool is_fleeting; // it goes after one frame without use
    uint64_t last_used;
    void (*destroy)(struct CacheEntry *entry); // frees what it holds, but not the entry
} CacheEntry;

// Empty when zeroed.
typedef struct Cache {
    Map entries;
    uint64_t frame;
} Cache;

// NULL if there is none.
void *cache_find(Cache *cache, CacheKey key);
// Makes a zeroed thing of `size` bytes that starts with `entry`, and retains its asset and shape.
void *cache_add(Cache *cache, CacheEntry entry, size_t size);

// Call between frames: it may free any entry.
void cache_sweep(Cache *cache);
size_t cache_bytes(const Cache *cache);
void cache_free(Cache *cache);
