// The encodings of a frame: one entry and one function each.
#pragma once

#include "base/task_pool.h"
#include "render_offscreen/frames/frame_order.h"

// An order on its way to becoming bytes; see drawing.h.
typedef struct Drawing {
    FrameOrder order;
    FrameContent content;
    Camera camera;
    LookAt look_at;
    uint32_t selected_id; // or 0
    RenderResult result;
    TaskPool *helpers; // optional: threads that share the encoding

    // Optional: see RenderRequest.
    bool (*is_abandoned)(void *context);
    void *context;
} Drawing;

typedef struct FormatType {
    const char *content_type;
    void (*encode)(Drawing *drawing, Buffer *out);
    unsigned outputs;      // that it always needs: RENDER_COLOR and the like
    bool shows_any_output; // and so needs the one that the order names
} FormatType;

extern const FormatType frame_formats[FRAME_FORMAT_COUNT];

// The outputs that must be drawn for it. With none, it needs no renderer.
unsigned frame_order_outputs(const FrameOrder *order);
