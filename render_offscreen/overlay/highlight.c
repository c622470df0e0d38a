#include "render_offscreen/overlay/highlight.h"

#include <string.h>

#include "base/memory.h"

static const uint8_t highlight_color[3] = {255, 170, 30};

typedef struct IdImage {
    const uint32_t *ids;
    int width, height;
} IdImage;

static size_t index_of(const IdImage *image, int column, int row) {
    return (size_t)CLAMP(row, 0, image->height - 1) * (size_t)image->width +
           (size_t)CLAMP(column, 0, image->width - 1);
}

static bool is_on_edge(const IdImage *image, int column, int row, uint32_t id) {
    return image->ids[index_of(image, column - 1, row)] != id ||
           image->ids[index_of(image, column + 1, row)] != id ||
           image->ids[index_of(image, column, row - 1)] != id ||
           image->ids[index_of(image, column, row + 1)] != id;
}

static void outline_round(uint8_t *pixels, const IdImage *image, int column, int row, uint32_t id) {
    int reach = 2 + image->height / 1200;
    for (int down = -reach; down <= reach; down++) {
        for (int across = -reach; across <= reach; across++) {
            size_t index = index_of(image, column + across, row + down);
            if (across * across + down * down <= reach * reach + 1 && image->ids[index] != id) {
                memcpy(pixels + 4 * index, highlight_color, sizeof highlight_color);
            }
        }
    }
}

void highlight_body(uint8_t *pixels, const uint32_t *ids, int width, int height, uint32_t id) {
    IdImage image = {ids, width, height};
    size_t index = 0;
    for (int row = 0; row < height; row++) {
        for (int column = 0; column < width; column++, index++) {
            if (ids[index] != id) {
                continue;
            }
            uint8_t *pixel = pixels + 4 * index;
            for (int channel = 0; channel < 3; channel++) {
                pixel[channel] = (uint8_t)((7 * pixel[channel] + highlight_color[channel]) / 8);
            }
            if (is_on_edge(&image, column, row, id)) {
                outline_round(pixels, &image, column, row, id);
            }
        }
    }
}
