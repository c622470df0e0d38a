#include <libdeflate.h>
#include <string.h>

#include "base/memory.h"
#include "render_offscreen/encode/encode.h"

enum {
    COLOR_TYPE_RGB = 2,
    COLOR_TYPE_RGBA = 6,
    FILTER_NONE = 0,
    FASTEST_COMPRESSION = 1,
};

static void store_big_endian(void *place, uint32_t value) {
    uint8_t bytes[4] = {(uint8_t)(value >> 24), (uint8_t)(value >> 16), (uint8_t)(value >> 8),
                        (uint8_t)value};
    memcpy(place, bytes, sizeof bytes);
}

// Returns where the chunk starts, for end_chunk.
static size_t begin_chunk(Buffer *out, const char *type) {
    size_t start = out->size;
    buffer_extend(out, 4);
    buffer_append_text(out, type);
    return start;
}

static void end_chunk(Buffer *out, size_t start) {
    size_t type_and_data = out->size - start - 4;
    store_big_endian(out->data + start, (uint32_t)(type_and_data - 4));
    uint32_t checksum = libdeflate_crc32(0, out->data + start + 4, type_and_data);
    store_big_endian(buffer_extend(out, 4), checksum);
}

static void write_header(Picture picture, size_t channels, Buffer *out) {
    buffer_append_text(out, "\x89PNG\r\n\x1a\n");
    size_t chunk = begin_chunk(out, "IHDR");
    store_big_endian(buffer_extend(out, 4), (uint32_t)picture.width);
    store_big_endian(buffer_extend(out, 4), (uint32_t)picture.height);
    uint8_t format[5] = {8, channels == 4 ? COLOR_TYPE_RGBA : COLOR_TYPE_RGB};
    buffer_append(out, format, sizeof format);
    end_chunk(out, chunk);
}

// Rows are not filtered: on rendered frames, textured ones too, a filter makes compression slower, and
// saves at most a fifth of the size.
static uint8_t *make_scanlines(Picture picture, size_t channels, size_t *size) {
    size_t width = (size_t)picture.width;
    *size = (1 + width * channels) * (size_t)picture.height;
    // One byte more, since each pixel is copied whole and its alpha then overwritten.
    uint8_t *scanlines = memory_resize(NULL, *size + 1, 1);
    uint8_t *target = scanlines;
    const uint8_t *source = picture.pixels;
    for (int row = 0; row < picture.height; row++) {
        *target++ = FILTER_NONE;
        for (size_t column = 0; column < width; column++, source += 4, target += channels) {
            memcpy(target, source, 4);
        }
    }
    return scanlines;
}

static void write_png(Picture picture, size_t channels, Buffer *out) {
    write_header(picture, channels, out);

    size_t size;
    uint8_t *scanlines = make_scanlines(picture, channels, &size);
    struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(FASTEST_COMPRESSION);
    ASSERT(compressor);
    size_t room = libdeflate_zlib_compress_bound(compressor, size);
    uint8_t *compressed = memory_resize(NULL, room, 1);
    size_t chunk = begin_chunk(out, "IDAT");
    buffer_append(out, compressed, libdeflate_zlib_compress(compressor, scanlines, size, compressed, room));
    end_chunk(out, chunk);
    libdeflate_free_compressor(compressor);
    free(compressed);
    free(scanlines);

    end_chunk(out, begin_chunk(out, "IEND"));
}

void encode_png(Picture picture, Buffer *out) {
    write_png(picture, 3, out);
}

void encode_png_with_alpha(Picture picture, Buffer *out) {
    write_png(picture, 4, out);
}
