#include "render_offscreen/frames/frame_cache.h"

bool frame_cache_get(const FrameCache *cache, Hash key, EncodedFrame *frame) {
    for (size_t slot = 0; slot < FRAME_CACHE_SLOTS; slot++) {
        if (cache->frames[slot].bytes && cache->keys[slot] == key) {
            *frame = cache->frames[slot];
            shared_bytes_retain(frame->bytes);
            return true;
        }
    }
    return false;
}

void frame_cache_put(FrameCache *cache, Hash key, const EncodedFrame *frame) {
    if (frame->bytes->size > FRAME_CACHE_LARGEST_BYTES) {
        return;
    }
    size_t slot = cache->next_slot++ % FRAME_CACHE_SLOTS;
    shared_bytes_release(cache->frames[slot].bytes);
    cache->keys[slot] = key;
    cache->frames[slot] = *frame;
    shared_bytes_retain(frame->bytes);
}

void frame_cache_free(FrameCache *cache) {
    for (size_t slot = 0; slot < FRAME_CACHE_SLOTS; slot++) {
        shared_bytes_release(cache->frames[slot].bytes);
    }
    *cache = (FrameCache){0};
}
