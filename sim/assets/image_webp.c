#include <webp/decode.h>

#include "base/memory_reserve.h"
#include "sim/assets/image_formats.h"

bool image_decode_webp(const void *bytes, size_t size, const WorldLimits *limits, Image *image,
                       Error *error) {
    WebPBitstreamFeatures features;
    if (WebPGetFeatures(bytes, size, &features) != VP8_STATUS_OK) {
        return error_set(error, ERROR_INVALID, "the WebP image is damaged or cut short");
    }
    if (features.has_animation) {
        return error_set(error, ERROR_INVALID, "animated WebP images are not read; save one frame of it");
    }
    if (!image_check_size(features.width, features.height, limits, error)) {
        return false;
    }
    size_t byte_count = (size_t)4 * (size_t)features.width * (size_t)features.height;
    const int lossless_format = 2; // whose decoder holds a copy of its own
    if (!memory_check_large((features.format == lossless_format ? 2 : 1) * byte_count, error)) {
        return false;
    }
    uint8_t *pixels = NEW_ARRAY(uint8_t, byte_count);
    if (!WebPDecodeRGBAInto(bytes, size, pixels, byte_count, 4 * features.width)) {
        free(pixels);
        return error_set(error, ERROR_INVALID, "the WebP image is damaged or cut short");
    }
    image->width = features.width;
    image->height = features.height;
    image->pixels = pixels;
    image->channels = features.has_alpha ? 4 : 3;
    return true;
}
