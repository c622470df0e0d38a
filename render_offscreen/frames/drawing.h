// The steps from an order to its bytes, with no thought of threads: aim, draw, encode.
#pragma once

#include "render_offscreen/frames/frame_formats.h"
#include "render_offscreen/overlay/font.h"
#include "render_offscreen/renderer.h"

// Copies the order and the content, and works out the camera. It is quick, and finds all that is wrong with
// the parameters. On failure there is nothing to free.
bool drawing_prepare(Drawing *drawing, const FrameOrder *order, const FrameContent *content, Error *error);
bool drawing_draw(Drawing *drawing, Renderer *renderer, Font *font, Error *error);
// Fails with ERROR_MEMORY.
bool drawing_has_room_to_encode(const Drawing *drawing, Error *error);
void drawing_encode(Drawing *drawing, Buffer *out);
void drawing_free(Drawing *drawing);
