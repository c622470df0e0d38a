// The steps from an order to its bytes, with no thought of threads: aim, draw, encode.
#pragma once

#include "base/task_pool.h"
#include "render_offscreen/frames/frame_order.h"
#include "render_offscreen/overlay/font.h"
#include "render_offscreen/renderer.h"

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

// Copies the order and the content, and works out the camera. It is quick, and finds all that is wrong with
// the parameters. On failure there is nothing to free.
bool drawing_prepare(Drawing *drawing, const FrameOrder *order, const FrameContent *content, Error *error);
bool drawing_draw(Drawing *drawing, Renderer *renderer, Font *font, Error *error);
void drawing_encode(Drawing *drawing, Buffer *out);
void drawing_free(Drawing *drawing);

typedef struct FormatFacts {
    const char *content_type;
    unsigned outputs; // of RenderOutput; with none, it needs no drawing
    void (*encode)(Drawing *drawing, Buffer *out);
    // Its name under a world, and in `render -o`; NULL for those that have none.
    const char *file_name, *summary;
} FormatFacts;

extern const FormatFacts frame_formats[FRAME_FORMAT_COUNT];

// FRAME_FORMAT_COUNT if none has this file name.
FrameFormat frame_format_named(const char *file_name);
