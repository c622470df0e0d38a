#include "render_offscreen/outputs/false_color.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"

static const uint8_t nothing[4] = {0, 0, 0, 255};

// Far to near. Lightness rises all the way, so it reads in grey and to colour-blind eyes.
static const uint8_t depth_ramp[][3] = {
    {24, 24, 96}, {40, 92, 160}, {32, 156, 150}, {124, 206, 92}, {255, 240, 110},
};

static void paint_depth(float nearness, uint8_t *pixel) {
    size_t last = COUNT_OF(depth_ramp) - 1;
    float place = nearness * (float)last;
    size_t stop = MIN((size_t)place, last - 1);
    float fraction = place - (float)stop;
    for (int channel = 0; channel < 3; channel++) {
        float from = depth_ramp[stop][channel];
        float to = depth_ramp[stop + 1][channel];
        pixel[channel] = (uint8_t)(from + (to - from) * fraction + 0.5f);
    }
    pixel[3] = 255;
}

static bool is_seen(float depth) {
    return depth > 0 && isfinite(depth);
}

void false_color_depth(const void *image, size_t count, uint8_t *pixels) {
    const float *depth = image;
    float nearest = INFINITY;
    float farthest = 0;
    for (size_t i = 0; i < count; i++) {
        if (is_seen(depth[i])) {
            nearest = MIN(nearest, depth[i]);
            farthest = MAX(farthest, depth[i]);
        }
    }
    // Rounding alone must not be stretched over the whole ramp.
    farthest = MAX(farthest, nearest * 1.01f);
    float span = 1 / nearest - 1 / farthest;
    for (size_t i = 0; i < count; i++) {
        if (is_seen(depth[i])) {
            paint_depth((1 / depth[i] - 1 / farthest) / span, pixels + 4 * i);
        } else {
            memcpy(pixels + 4 * i, nothing, 4);
        }
    }
}

// Hues a golden angle apart, so that bodies with nearby ids differ most.
static void paint_id(uint32_t id, uint8_t *pixel) {
    float hue = (float)(id * 0x9E3779B9u >> 8) / (1 << 24);
    float brightness = 255 - 40 * (float)(id % 3);
    for (int channel = 0; channel < 3; channel++) {
        float distance = fabsf(fmodf(6 * hue + 2 * (float)channel, 6) - 3);
        float strength = CLAMP(distance - 1, 0, 1);
        pixel[channel] = (uint8_t)(brightness * (0.3f + 0.7f * strength));
    }
    pixel[3] = 255;
}

void false_color_ids(const void *image, size_t count, uint8_t *pixels) {
    const uint32_t *ids = image;
    for (size_t i = 0; i < count; i++) {
        uint8_t *pixel = pixels + 4 * i;
        if (ids[i] == 0) {
            memcpy(pixel, nothing, 4);
        } else if (i > 0 && ids[i] == ids[i - 1]) {
            memcpy(pixel, pixel - 4, 4);
        } else {
            paint_id(ids[i], pixel);
        }
    }
}

void false_color_normals(const void *image, size_t count, uint8_t *pixels) {
    const float *normals = image;
    for (size_t i = 0; i < count; i++) {
        const float *normal = normals + 3 * i;
        uint8_t *pixel = pixels + 4 * i;
        memcpy(pixel, nothing, 4);
        if (normal[0] == 0 && normal[1] == 0 && normal[2] == 0) {
            continue;
        }
        for (int axis = 0; axis < 3; axis++) {
            float sign = axis == 0 ? 1 : -1;
            pixel[axis] = (uint8_t)(sign * CLAMP(normal[axis], -1, 1) * 127.5f + 128);
        }
    }
}
