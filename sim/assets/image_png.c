#include <spng.h>

#include "base/memory_reserve.h"
#include "sim/assets/image_formats.h"

static bool png_failed(int code, Error *error) {
    return error_set(error, ERROR_INVALID, "the PNG is damaged or cut short (%s)", spng_strerror(code));
}

// By colour type.
static const int channel_counts[] = {[SPNG_COLOR_TYPE_GRAYSCALE] = 1,
                                     [SPNG_COLOR_TYPE_TRUECOLOR] = 3,
                                     [SPNG_COLOR_TYPE_INDEXED] = 3,
                                     [SPNG_COLOR_TYPE_GRAYSCALE_ALPHA] = 2,
                                     [SPNG_COLOR_TYPE_TRUECOLOR_ALPHA] = 4};

static void narrow_pixels(const uint16_t *wide, size_t count, Image *image) {
    uint8_t *pixels = NEW_ARRAY(uint8_t, 4 * count);
    uint16_t *samples = NEW_ARRAY(uint16_t, count);
    for (size_t i = 0; i < 4 * count; i++) {
        pixels[i] = (uint8_t)((wide[i] + 128) / 257);
    }
    for (size_t i = 0; i < count; i++) {
        samples[i] = (uint16_t)((wide[4 * i] + wide[4 * i + 1] + wide[4 * i + 2] + 1) / 3);
    }
    image->pixels = pixels;
    image->samples = samples;
}

static bool decode(spng_ctx *decoder, const WorldLimits *limits, Image *image, Error *error) {
    struct spng_ihdr header;
    int code = spng_get_ihdr(decoder, &header);
    if (code) {
        return png_failed(code, error);
    }
    if (!image_check_size(header.width, header.height, limits, error)) {
        return false;
    }
    bool is_wide = header.bit_depth == 16;
    size_t count = (size_t)header.width * header.height;
    size_t pixel_size = is_wide ? 8 : 4;
    if (!memory_check_large(count * (is_wide ? 14 : 4), error)) {
        return false;
    }
    void *decoded = memory_zeroed(count, pixel_size);
    code = spng_decode_image(decoder, decoded, count * pixel_size, is_wide ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8,
                             SPNG_DECODE_TRNS);
    if (code) {
        free(decoded);
        return png_failed(code, error);
    }
    *image = (Image){.width = (int)header.width,
                     .height = (int)header.height,
                     .pixels = decoded,
                     .format = "PNG",
                     .bit_depth = header.bit_depth,
                     .channels = channel_counts[header.color_type]};
    if (is_wide) {
        narrow_pixels(decoded, count, image);
        free(decoded);
    }
    return true;
}

bool image_decode_png(const void *bytes, size_t size, const WorldLimits *limits, Image *image, Error *error) {
    // Text and colour profiles are compressed too, and can unpack to any size.
    const size_t most_chunk_bytes = 64 << 20;
    spng_ctx *decoder = spng_ctx_new(0);
    ASSERT(decoder);
    spng_set_chunk_limits(decoder, most_chunk_bytes, most_chunk_bytes);
    spng_set_png_buffer(decoder, bytes, size);
    bool ok = decode(decoder, limits, image, error);
    spng_ctx_free(decoder);
    return ok;
}
