// Small copies of images, for galleries and file listings.
#pragma once

#include "base/buffer.h"
#include "sim/assets/image.h"

enum {
    THUMBNAIL_MAX_SIDE = 2048
};

// The choices of a `channel` parameter: "rgba", then each channel alone. Ends with NULL.
extern const char *const thumbnail_channels[];

// Appends a PNG that fits a square of `side` pixels, or is the image itself if that is smaller. `channel` is
// an index in thumbnail_channels; one channel alone is drawn in grey.
void thumbnail_write_png(const Image *image, int side, int channel, Buffer *png);
