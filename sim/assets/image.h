// Decoded pictures, for textures and heightmaps.
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "sim/assets/asset.h"

typedef struct Image {
    int width, height;
    const uint8_t *pixels;   // RGBA, straight alpha, top row first
    const uint16_t *samples; // the grey level of each pixel if the file has 16 bits; else NULL
    const float *radiance; // linear RGB if the file is HDR, of which `pixels` is cut off at white; else NULL
    bool has_alpha;        // some pixel is not opaque
    bool is_placeholder;   // stands in for the texture that the asset's name names

    // Of the source.
    const char *format; // "PNG", "JPEG", "WebP", "BMP", "TGA", "HDR", "generated" or "placeholder"
    int bit_depth, channels;
} Image;

// The grey level in 0..1, at the file's full precision. Row 0 is the top one.
float image_level(const Image *image, int column, int row);

// Whether these are the first bytes of an image file that can be read.
bool image_is_file(const void *bytes, size_t size);
// Whether a file is named as images are, even in a format that is not read.
bool image_has_extension(const char *name);

// In all three, `library` may be NULL.
// From the bytes of an image file.
const Asset *image_asset_decode(AssetLibrary *library, const char *name, const void *bytes, size_t size,
                                Error *error);
// Copies generated pixels, laid out as in Image.
const Asset *image_asset_create(AssetLibrary *library, const char *name, int width, int height,
                                const uint8_t *pixels, Error *error);
// A magenta and black checker.
const Asset *image_asset_placeholder(AssetLibrary *library, const char *missing_name);
