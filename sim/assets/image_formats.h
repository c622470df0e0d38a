// Private to this folder: the decoders of image files.
#pragma once

#include "base/buffer.h"
#include "base/limits.h"
#include "sim/assets/image.h"

// On success the caller frees `pixels`, `samples` and `radiance`. They leave `has_alpha` alone.
typedef bool ImageDecoder(const void *bytes, size_t size, const WorldLimits *limits, Image *image,
                          Error *error);
ImageDecoder image_decode_png, image_decode_jpeg, image_decode_webp, image_decode_hdr;
ImageDecoder image_decode_bitmap; // TGA and BMP

// Call it before taking memory for the pixels.
bool image_check_size(int64_t width, int64_t height, const WorldLimits *limits, Error *error);
