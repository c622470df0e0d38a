#include "render_offscreen/passes/target_list.h"

#include <stdio.h>

#include "render_offscreen/passes/sensors.h"
#include "sim/math/srgb.h"

// Each layer of an array is an entry, named "NAME.LAYER".
typedef struct TargetLayer {
    const Target *target;
    int layer;
    TargetStats stats;
} TargetLayer;

typedef struct TargetLayers {
    TargetLayer items[RENDER_MAX_TARGETS];
    size_t count;
} TargetLayers;

static void add_entries(TargetLayers *entries, const Target *target, int layers) {
    for (int layer = 0; target && target->name[0] && layer < layers && entries->count < RENDER_MAX_TARGETS;
         layer++) {
        TargetLayer *entry = &entries->items[entries->count++];
        *entry = (TargetLayer){
            target, layer, {"", target_format_name(target->format), target->width, target->height}};
        if (target->layers) {
            snprintf(entry->stats.name, sizeof entry->stats.name, "%.58s.%hhu", target->name,
                     (unsigned char)layer);
        } else {
            memcpy(entry->stats.name, target->name, sizeof target->name);
        }
    }
}

static TargetLayers list_entries(const Renderer *renderer) {
    TargetLayers entries = {0};
    for (size_t i = 0; i < renderer->targets.targets.count; i++) {
        add_entries(&entries, renderer->targets.targets.items[i], 1);
    }
    for (int i = 0; i < KEPT_SHADOW_SETS; i++) {
        add_entries(&entries, renderer->shadows.sets[i].maps, renderer->shadows.sets[i].layers_in_use);
    }
    return entries;
}

void target_list_write(const Renderer *renderer, RenderStats *stats) {
    TargetLayers entries = list_entries(renderer);
    for (; stats->target_count < entries.count; stats->target_count++) {
        stats->targets[stats->target_count] = entries.items[stats->target_count].stats;
    }
}

// From dark at the farthest depth to white at the nearest, and black where nothing is.
static void shade_depths(const float *depths, size_t count, uint8_t *pixels) {
    float low = 1;
    float high = 0;
    for (size_t i = 0; i < count; i++) {
        low = depths[i] > 0 ? MIN(low, depths[i]) : low;
        high = MAX(high, depths[i]);
    }
    for (size_t i = 0; i < count; i++) {
        int grey = depths[i] > 0 ? (int)(40 + 215 * (depths[i] - low) / MAX(high - low, 1e-20f)) : 0;
        memset(pixels + 4 * i, grey, 3);
    }
}

static void encode_light(const float *light, size_t count, uint8_t *pixels) {
    for (size_t i = 0; i < 3 * count; i++) {
        pixels[i / 3 * 4 + i % 3] = srgb_byte_from_linear(light[i] > 0 ? light[i] : 0);
    }
}

static uint8_t *read_picture(TargetPool *pool, const Target *target, int layer) {
    if (target->format == FORMAT_SRGB8) {
        return target_read(pool, target, 0, GL_RGBA, GL_UNSIGNED_BYTE, 4);
    }
    size_t count = (size_t)target->width * (size_t)target->height;
    // The picture, and the widest values that it may be made from.
    if (!gl_has_room(count * (4 + 3 * sizeof(float)))) {
        return NULL;
    }
    uint8_t *pixels = memset(memory_resize(NULL, count, 4), 255, count * 4);
    const OutputType *sensor = sensor_output_in(target);
    bool is_depth = target->format == FORMAT_DEPTH32F;
    void *values = is_depth ? target_read(pool, target, layer, GL_DEPTH_COMPONENT, GL_FLOAT, sizeof(float))
                   : sensor ? sensor_read(pool, target, sensor)
                            : target_read(pool, target, 0, GL_RGB, GL_FLOAT, 3 * sizeof(float));
    if (values && is_depth) {
        shade_depths(values, count, pixels);
    } else if (values && sensor) {
        sensor->false_color(values, count, pixels);
    } else if (values) {
        encode_light(values, count, pixels);
    }
    free(values);
    return pixels;
}

bool target_list_read(Renderer *renderer, const char *name, RenderResult *result, Error *error) {
    TargetLayers entries = list_entries(renderer);
    for (size_t entry_index = 0; entry_index < entries.count; entry_index++) {
        const TargetLayer *entry = &entries.items[entry_index];
        if (text_equal(entry->stats.name, name)) {
            *result = (RenderResult){entry->target->width, entry->target->height,
                                     .color = read_picture(&renderer->targets, entry->target, entry->layer)};
            return true;
        }
    }
    return error_set(error, ERROR_NOT_FOUND, "the latest frame has no target \"%s\"", name);
}
