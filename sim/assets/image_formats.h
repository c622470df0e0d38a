// Private to this folder: the decoders of image files.
#pragma once

#include "base/limits.h"
#include "sim/assets/image.h"

// On success the caller frees `pixels` and `samples`. They leave `has_alpha` alone.
bool image_decode_png(const void *bytes, size_t size, const WorldLimits *limits, Image *image, Error *error);
bool image_decode_jpeg(const void *bytes, size_t size, const WorldLimits *limits, Image *image, Error *error);

// Call it before taking memory for the pixels.
bool image_check_size(int64_t width, int64_t height, const WorldLimits *limits, Error *error);
