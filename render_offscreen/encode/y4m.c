#include "base/memory.h"
#include "render_offscreen/encode/encode.h"

void encode_y4m_header(int width, int height, int frames, int seconds, Buffer *out) {
    buffer_printf(out, "YUV4MPEG2 W%d H%d F%d:%d Ip A1:1 C420jpeg XCOLORRANGE=LIMITED\n", width, height,
                  frames, seconds);
}

// BT.601's weights for red, green and blue, and its offset, all times 65536.
static const int luma_weights[4] = {16829, 33039, 6416, 16 << 16};
static const int blue_difference_weights[4] = {-9714, -19071, 28785, 128 << 16};
static const int red_difference_weights[4] = {28785, -24104, -4681, 128 << 16};

static int weigh(const int weights[4], const uint8_t *pixel) {
    return weights[0] * pixel[0] + weights[1] * pixel[1] + weights[2] * pixel[2] + weights[3];
}

// One sample for each two by two pixels; at an odd edge, the last row or column counts twice.
static void write_chroma_plane(Picture picture, const int weights[4], Buffer *out) {
    size_t width = (size_t)picture.width;
    size_t height = (size_t)picture.height;
    uint8_t *sample = buffer_extend(out, ((width + 1) / 2) * ((height + 1) / 2));
    for (size_t row = 0; row < height; row += 2) {
        const uint8_t *upper = picture.pixels + 4 * width * row;
        const uint8_t *lower = picture.pixels + 4 * width * MIN(row + 1, height - 1);
        for (size_t column = 0; column < width; column += 2) {
            size_t left = 4 * column;
            size_t right = 4 * MIN(column + 1, width - 1);
            int sum = weigh(weights, upper + left) + weigh(weights, upper + right) +
                      weigh(weights, lower + left) + weigh(weights, lower + right);
            *sample++ = (uint8_t)((sum + (1 << 17)) >> 18);
        }
    }
}

void encode_y4m_frame(Picture picture, Buffer *out) {
    buffer_append_text(out, "FRAME\n");
    size_t count = (size_t)picture.width * (size_t)picture.height;
    uint8_t *luma = buffer_extend(out, count);
    for (size_t i = 0; i < count; i++) {
        luma[i] = (uint8_t)((weigh(luma_weights, picture.pixels + 4 * i) + (1 << 15)) >> 16);
    }
    write_chroma_plane(picture, blue_difference_weights, out);
    write_chroma_plane(picture, red_difference_weights, out);
}
