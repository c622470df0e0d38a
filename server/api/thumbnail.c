#include "server/api/thumbnail.h"

#include <string.h>

#include "render_offscreen/encode/encode.h"

const char *const thumbnail_channels[] = {"rgba", "r", "g", "b", "a", NULL};

// Averages the source pixels that one pixel of the copy covers.
static void average(const Image *image, const Picture *copy, int column, int row, uint8_t *out) {
    int64_t left = (int64_t)column * image->width / copy->width;
    int64_t right = (int64_t)(column + 1) * image->width / copy->width;
    int64_t top = (int64_t)row * image->height / copy->height;
    int64_t bottom = (int64_t)(row + 1) * image->height / copy->height;
    uint64_t sums[4] = {0};
    for (int64_t y = top; y < bottom; y++) {
        const uint8_t *pixels = image->pixels + 4 * y * image->width;
        for (int64_t at = 4 * left; at < 4 * right; at++) {
            sums[at % 4] += pixels[at];
        }
    }
    uint64_t count = (uint64_t)MAX((right - left) * (bottom - top), 1);
    for (int i = 0; i < 4; i++) {
        out[i] = (uint8_t)((sums[i] + count / 2) / count);
    }
}

static int scaled(int length, int side, int longest) {
    return longest <= side ? length : MAX(1, (int)((int64_t)length * side / longest));
}

void thumbnail_write_png(const Image *image, int side, int channel, Buffer *png) {
    int longest = MAX(image->width, image->height);
    Picture copy = {scaled(image->width, side, longest), scaled(image->height, side, longest), image->pixels};
    if (longest <= side && channel == 0) {
        encode_png_with_alpha(copy, png);
        return;
    }
    uint8_t *pixels = NEW_ARRAY(uint8_t, (size_t)copy.width * (size_t)copy.height * 4);
    uint8_t *pixel = pixels;
    for (int row = 0; row < copy.height; row++) {
        for (int column = 0; column < copy.width; column++, pixel += 4) {
            average(image, &copy, column, row, pixel);
            if (channel > 0) {
                memset(pixel, pixel[channel - 1], 3);
                pixel[3] = UINT8_MAX;
            }
        }
    }
    copy.pixels = pixels;
    encode_png_with_alpha(copy, png);
    free(pixels);
}
