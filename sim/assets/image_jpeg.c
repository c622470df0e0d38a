#include <string.h>
#include <turbojpeg.h>

#include "base/memory_reserve.h"
#include "sim/assets/image_formats.h"

static bool jpeg_failed(tjhandle decoder, Error *error) {
    return error_set(error, ERROR_INVALID, "the JPEG is damaged or cut short (%s)", tjGetErrorStr2(decoder));
}

// Cameras and editors leave harmless oddities, which the library warns of in the same way as lost pixels.
static bool succeeded(tjhandle decoder, int status) {
    return status == 0 || (tjGetErrorCode(decoder) == TJERR_WARNING &&
                           !strcasestr(tjGetErrorStr2(decoder), "premature end"));
}

// JPEG files hold their inks inverted, as Photoshop wrote them.
static void convert_inks(uint8_t *pixels, size_t count) {
    for (uint8_t *pixel = pixels; pixel < pixels + 4 * count; pixel += 4) {
        for (int channel = 0; channel < 3; channel++) {
            pixel[channel] = (uint8_t)((pixel[channel] * pixel[3] + 127) / 255);
        }
        pixel[3] = 255;
    }
}

static bool decode(tjhandle decoder, const unsigned char *bytes, size_t size, const WorldLimits *limits,
                   Image *image, Error *error) {
    int width = 0;
    int height = 0;
    int subsampling = 0;
    int colorspace = 0;
    // The header also counts as failed for an unusual subsampling, which decodes well enough.
    tjDecompressHeader3(decoder, bytes, size, &width, &height, &subsampling, &colorspace);
    if (width <= 0 || height <= 0) {
        return jpeg_failed(decoder, error);
    }
    if (!image_check_size(width, height, limits, error)) {
        return false;
    }
    bool has_inks = colorspace == TJCS_CMYK || colorspace == TJCS_YCCK;
    size_t count = (size_t)width * (size_t)height;
    if (!memory_check_large(4 * count, error)) {
        return false;
    }
    uint8_t *pixels = NEW_ARRAY(uint8_t, 4 * count);
    int status = tjDecompress2(decoder, bytes, size, pixels, width, 0, height,
                               has_inks ? TJPF_CMYK : TJPF_RGBA, TJFLAG_ACCURATEDCT | TJFLAG_LIMITSCANS);
    if (!succeeded(decoder, status)) {
        free(pixels);
        return jpeg_failed(decoder, error);
    }
    *image = (Image){.width = width, .height = height, .pixels = pixels, .format = "JPEG", .bit_depth = 8};
    image->channels = colorspace == TJCS_GRAY ? 1 : 3;
    if (has_inks) {
        convert_inks(pixels, count);
        image->channels = 4;
    }
    return true;
}

bool image_decode_jpeg(const void *bytes, size_t size, const WorldLimits *limits, Image *image,
                       Error *error) {
    tjhandle decoder = tjInitDecompress();
    ASSERT(decoder);
    bool ok = decode(decoder, bytes, size, limits, image, error);
    tjDestroy(decoder);
    return ok;
}
