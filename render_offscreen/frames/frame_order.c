#include "render_offscreen/frames/frame_order.h"

FrameContent frame_content_copy(const FrameContent *content) {
    FrameContent copy = *content;
    copy.snapshot = snapshot_retain(content->snapshot);
    copy.ghost = content->ghost ? snapshot_retain(content->ghost) : NULL;
    copy.past.items = NULL;
    copy.past.count = copy.past.capacity = 0;
    for (size_t i = 0; i < content->past.count; i++) {
        ARRAY_PUSH(&copy.past, snapshot_retain(content->past.items[i]));
    }
    return copy;
}

void frame_content_free(FrameContent *content) {
    snapshot_release(content->snapshot);
    snapshot_release(content->ghost);
    for (size_t i = 0; i < content->past.count; i++) {
        snapshot_release(content->past.items[i]);
    }
    ARRAY_FREE(&content->past);
    *content = (FrameContent){0};
}

double frame_content_tick(const FrameContent *content) {
    return (double)content->snapshot->tick + content->tick_fraction;
}

void snapshot_advance_toward(const Snapshot **snapshot, const Snapshot *next, float fraction) {
    const Snapshot *between = snapshot_interpolate(*snapshot, next, fraction);
    snapshot_release(*snapshot);
    *snapshot = between;
}
