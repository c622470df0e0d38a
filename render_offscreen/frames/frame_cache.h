// The latest few frames, so that asking again for the same one costs nothing. Not thread-safe.
#pragma once

#include "render_offscreen/frames/frame_order.h"

enum {
    FRAME_CACHE_SLOTS = 8,
    FRAME_CACHE_LARGEST_BYTES = 2 << 20
};

// Empty when zeroed.
typedef struct FrameCache {
    Hash keys[FRAME_CACHE_SLOTS];
    EncodedFrame frames[FRAME_CACHE_SLOTS];
    size_t next_slot;
} FrameCache;

// The caller releases the frame's bytes.
bool frame_cache_get(const FrameCache *cache, Hash key, EncodedFrame *frame);
// Replaces the oldest. A frame that is too large is not kept.
void frame_cache_put(FrameCache *cache, Hash key, const EncodedFrame *frame);
void frame_cache_free(FrameCache *cache);
