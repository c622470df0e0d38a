// Pixels to files. Every picture is RGBA8 with its top row first, and is written without its alpha.
// These append to `out`, and any number of threads may call them.
#pragma once

#include <stdint.h>

#include "base/buffer.h"
#include "base/task_pool.h"

typedef struct Picture {
    int width, height;
    const uint8_t *pixels;
} Picture;

enum {
    JPEG_DEFAULT_QUALITY = 85,
    JPEG_MAX_SIDE = 65500,
};

void encode_png(Picture picture, Buffer *out);
// The same, but with the alpha kept.
void encode_png_with_alpha(Picture picture, Buffer *out);
// `quality` is 1 to 100, and neither side is longer than JPEG_MAX_SIDE. `pool` may be NULL, and never changes
// a byte.
void encode_jpeg(Picture picture, int quality, TaskPool *pool, Buffer *out);

// A NumPy array in C order. `type` is NumPy's name for the elements, such as "<f4" or "<u4". The caller
// appends the elements after this header.
void encode_npy_header(const char *type, const size_t *shape, size_t dimensions, Buffer *out);

// YUV4MPEG2 video, as 4:2:0 in BT.601's limited range: one header, then frames of that size.
// It plays at `frames` every `seconds`.
void encode_y4m_header(int width, int height, int frames, int seconds, Buffer *out);
void encode_y4m_frame(Picture picture, Buffer *out);
