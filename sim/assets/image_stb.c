// TGA, BMP and Radiance HDR files, through stb_image.
#include <stb/stb_image.h>

#include "base/memory_reserve.h"
#include "sim/assets/image_formats.h"
#include "sim/math/srgb.h"

// stb_image reads on past the end of a file and says nothing, so it reads through these, which notice.
static int read_bytes(void *context, char *target, int wanted) {
    Cursor *cursor = context;
    size_t count = MIN((size_t)wanted, cursor->size - cursor->offset);
    if (count == 0 && wanted > 0) {
        // Its own zeros would be runs of no length in an HDR file, which it would read for ever.
        cursor->failed = true;
        memset(target, 1, (size_t)wanted);
        return wanted;
    }
    memcpy(target, cursor->data + cursor->offset, count);
    memset(target + count, 0, (size_t)wanted - count);
    cursor->offset += count;
    return (int)count;
}

static void skip_bytes(void *context, int count) {
    Cursor *cursor = context;
    cursor->offset += MIN((size_t)count, cursor->size - cursor->offset);
}

static int is_at_end(void *context) {
    const Cursor *cursor = context;
    return cursor->offset == cursor->size;
}

static const stbi_io_callbacks reader = {read_bytes, skip_bytes, is_at_end};

static bool fail_damaged(const Image *image, Error *error) {
    return error_set(error, ERROR_INVALID, "the %s image is damaged or cut short", image->format);
}

// Gives bytes, or floats if the image is `is_hdr`.
static void *load(const void *bytes, size_t size, const WorldLimits *limits, bool is_hdr, Image *image,
                  Error *error) {
    int width = 0;
    int height = 0;
    if (!stbi_info_from_memory(bytes, (int)MIN(size, INT32_MAX), &width, &height, NULL)) {
        fail_damaged(image, error);
        return NULL;
    }
    // A BMP file whose top row comes first states a negative height.
    if (!image_check_size(width, llabs(height), limits, error) ||
        !memory_check_large((size_t)width * (size_t)llabs(height) * (is_hdr ? 16 : 8), error)) {
        return NULL;
    }
    Cursor cursor = {.data = bytes, .size = size};
    void *values = is_hdr ? (void *)stbi_loadf_from_callbacks(&reader, &cursor, &image->width, &image->height,
                                                              &image->channels, 3)
                          : stbi_load_from_callbacks(&reader, &cursor, &image->width, &image->height,
                                                     &image->channels, 4);
    if (!values || cursor.failed) {
        free(values);
        fail_damaged(image, error);
        return NULL;
    }
    return values;
}

bool image_decode_bitmap(const void *bytes, size_t size, const WorldLimits *limits, Image *image,
                         Error *error) {
    image->pixels = load(bytes, size, limits, false, image, error);
    return image->pixels != NULL;
}

bool image_decode_hdr(const void *bytes, size_t size, const WorldLimits *limits, Image *image, Error *error) {
    image->radiance = load(bytes, size, limits, true, image, error);
    if (!image->radiance) {
        return false;
    }
    size_t count = (size_t)image->width * (size_t)image->height;
    uint8_t *pixels = memset(NEW_ARRAY(uint8_t, 4 * count), 255, 4 * count);
    for (size_t i = 0; i < 3 * count; i++) {
        pixels[i / 3 * 4 + i % 3] = srgb_byte_from_linear(image->radiance[i]);
    }
    image->pixels = pixels;
    image->bit_depth = 32;
    return true;
}
