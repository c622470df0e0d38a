// The stored bytes of an image are its file, or start with one of the two tags below.
#include "sim/assets/image.h"

#include <inttypes.h>
#include <string.h>

#include "base/memory_reserve.h"
#include "base/path.h"
#include "sim/assets/image_formats.h"
#include "sim/assets/library.h"
#include "sim/assets/record.h"

#define GENERATED_TAG "ORPX"   // then u32 width, u32 height and the pixels
#define PLACEHOLDER_TAG "ORNO" // then the missing name

enum {
    PLACEHOLDER_SIDE = 64,
    PLACEHOLDER_SQUARE = 8
};

bool image_check_size(int64_t width, int64_t height, const WorldLimits *limits, Error *error) {
    if (width <= 0 || height <= 0) {
        return error_set(error, ERROR_INVALID, "the image has no pixels");
    }
    if (width > limits->image_side || height > limits->image_side) {
        return error_set(error, ERROR_LIMIT,
                         "the image is %" PRId64 " x %" PRId64 " pixels, past the limit of %" PRId64
                         " a side (--max-image-side)",
                         width, height, limits->image_side);
    }
    return true;
}

static bool has_tag(const void *bytes, size_t size, const char *tag) {
    return size >= strlen(tag) && memcmp(bytes, tag, strlen(tag)) == 0;
}

typedef struct ImageFormat {
    const char *name;
    size_t tag_offset;
    const char *tag;
    ImageDecoder *decode; // NULL for one that is only named in errors
} ImageFormat;

static const ImageFormat formats[] = {
    {"PNG", 0, "\x89PNG", image_decode_png},
    {"JPEG", 0, "\xff\xd8\xff", image_decode_jpeg},
    {"WebP", 8, "WEBP", image_decode_webp},
    {"BMP", 0, "BM", image_decode_bitmap},
    {"HDR", 0, "#?R", image_decode_hdr},
    {"KTX2", 1, "KTX 20"},
    {"KTX", 1, "KTX 11"},
    {"DDS", 0, "DDS "},
    {"OpenEXR", 0, "v/1\x01"},
    {"AVIF", 4, "ftypavi"},
    {"GIF", 0, "GIF8"},
    {"TIFF", 0, "II*"},
    {"TIFF", 0, "MM"},
    {"Photoshop", 0, "8BPS"},
};

// It has no tag, but few values are possible for its kind of palette, kind of picture and bits a pixel.
static bool is_tga(const uint8_t *header, size_t size) {
    const size_t header_size = 18;
    static const uint8_t kinds[] = {1, 2, 3, 9, 10, 11};
    static const uint8_t depths[] = {8, 15, 16, 24, 32};
    return size > header_size && header[1] <= 1 && memchr(kinds, header[2], sizeof kinds) &&
           memchr(depths, header[16], sizeof depths);
}

static const ImageFormat *find_format(const char *bytes, size_t size) {
    static const ImageFormat tga = {"TGA", .decode = image_decode_bitmap};
    for (const ImageFormat *format = formats; format < formats + COUNT_OF(formats); format++) {
        if (size > format->tag_offset &&
            has_tag(bytes + format->tag_offset, size - format->tag_offset, format->tag)) {
            return format;
        }
    }
    return is_tga((const uint8_t *)bytes, size) ? &tga : NULL;
}

bool image_is_file(const void *bytes, size_t size) {
    const ImageFormat *format = find_format(bytes, size);
    return format && format->decode;
}

bool image_has_extension(const char *name) {
    static const char *const extensions[] = {".png", ".jpg",  ".jpeg", ".webp", ".bmp", ".tga",
                                             ".hdr", ".ktx2", ".ktx",  ".dds",  ".exr", ".avif",
                                             ".gif", ".tif",  ".tiff", ".psd"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (path_has_extension(name, extensions[i])) {
            return true;
        }
    }
    return false;
}

static bool refuse_file(const void *bytes, size_t size, Error *error) {
    const ImageFormat *format = find_format(bytes, size);
    if (format) {
        return error_set(error, ERROR_INVALID, "%s images are not read; convert it to PNG, JPEG, WebP or HDR",
                         format->name);
    }
    return error_set(error, ERROR_INVALID,
                     size ? "not a PNG or JPEG image, nor a WebP, BMP, TGA or HDR one" : "the file is empty");
}

static bool decode_file(const void *bytes, size_t size, const WorldLimits *limits, Image *image,
                        Error *error) {
    if (!image_is_file(bytes, size)) {
        return refuse_file(bytes, size, error);
    }
    const ImageFormat *format = find_format(bytes, size);
    image->format = format->name;
    return format->decode(bytes, size, limits, image, error);
}

static void draw_placeholder(Image *image) {
    uint8_t *pixels = NEW_ARRAY(uint8_t, (size_t)4 * PLACEHOLDER_SIDE * PLACEHOLDER_SIDE);
    uint8_t *pixel = pixels;
    for (int row = 0; row < PLACEHOLDER_SIDE; row++) {
        for (int column = 0; column < PLACEHOLDER_SIDE; column++, pixel += 4) {
            bool is_magenta = (row / PLACEHOLDER_SQUARE + column / PLACEHOLDER_SQUARE) % 2 == 0;
            pixel[0] = pixel[2] = is_magenta ? 255 : 0;
            pixel[3] = 255;
        }
    }
    image->width = image->height = PLACEHOLDER_SIDE;
    image->pixels = pixels;
    image->format = "placeholder";
    image->is_placeholder = true;
}

static bool view_generated(Cursor *cursor, const WorldLimits *limits, Image *image, Error *error) {
    cursor_bytes(cursor, strlen(GENERATED_TAG));
    uint32_t width = cursor_u32(cursor);
    uint32_t height = cursor_u32(cursor);
    if (!image_check_size(width, height, limits, error)) {
        return false;
    }
    image->width = (int)width;
    image->height = (int)height;
    image->pixels = cursor_bytes(cursor, (size_t)4 * width * height);
    image->format = "generated";
    return !cursor->failed || asset_damaged(error);
}

static bool decode_pixels(AssetRecord *record, const Cursor *cursor, const WorldLimits *limits, Image *image,
                          Error *error) {
    if (has_tag(cursor->data, cursor->size, PLACEHOLDER_TAG)) {
        draw_placeholder(image);
    } else if (!decode_file(cursor->data, cursor->size, limits, image, error)) {
        return false;
    }
    asset_record_own(record, image->radiance);
    asset_record_own(record, image->pixels);
    asset_record_own(record, image->samples);
    record->decoded_size = (size_t)image->width * (size_t)image->height *
                           (image->radiance  ? 16
                            : image->samples ? 6
                                             : 4);
    return true;
}

bool image_decode(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, Error *error) {
    Image *image = arena_allocate(&record->arena, 1, sizeof *image);
    *image = (Image){.bit_depth = 8, .channels = 4};
    bool is_generated = has_tag(cursor->data, cursor->size, GENERATED_TAG);
    if (!(is_generated ? view_generated(cursor, limits, image, error)
                       : decode_pixels(record, cursor, limits, image, error))) {
        return false;
    }
    size_t count = (size_t)image->width * (size_t)image->height;
    for (size_t i = 0; i < count && !image->has_alpha; i++) {
        image->has_alpha = image->pixels[4 * i + 3] != 255;
    }
    record->asset.image = image;
    return true;
}

float image_level(const Image *image, int column, int row) {
    size_t index = (size_t)row * (size_t)image->width + (size_t)column;
    if (image->samples) {
        return (float)image->samples[index] / 65535.0f;
    }
    const uint8_t *pixel = image->pixels + 4 * index;
    return (float)(pixel[0] + pixel[1] + pixel[2]) / (3 * 255.0f);
}

const Asset *image_asset_decode(AssetLibrary *library, const char *name, const void *bytes, size_t size,
                                Error *error) {
    if (!image_is_file(bytes, size)) {
        refuse_file(bytes, size, error);
        return NULL;
    }
    if (!memory_check_large(size, error)) {
        return NULL;
    }
    Buffer stored = {0};
    buffer_append(&stored, bytes, size);
    return asset_build(library, ASSET_IMAGE, name, &stored, NULL, error);
}

const Asset *image_asset_create(AssetLibrary *library, const char *name, int width, int height,
                                const uint8_t *pixels, Error *error) {
    if (!image_check_size(width, height, &asset_library_limits(library)->world, error)) {
        return NULL;
    }
    Buffer stored = {0};
    buffer_append_text(&stored, GENERATED_TAG);
    buffer_put_u32(&stored, (uint32_t)width);
    buffer_put_u32(&stored, (uint32_t)height);
    buffer_append(&stored, pixels, (size_t)4 * (size_t)width * (size_t)height);
    return asset_build(library, ASSET_IMAGE, name, &stored, NULL, error);
}

const Asset *image_asset_placeholder(AssetLibrary *library, const char *missing_name) {
    Buffer stored = {0};
    buffer_printf(&stored, PLACEHOLDER_TAG "%s", missing_name);
    return asset_build(library, ASSET_IMAGE, missing_name, &stored, NULL, NULL);
}
