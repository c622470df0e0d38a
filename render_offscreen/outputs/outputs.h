// The images that a frame can yield: its colour, and what sensors read.
//
// A sensor output is an entry below, its false colours, and an `out` of sensor.frag whose location is the
// entry's place in the list. Its render target, its .npy and .png routes, `render --channel` and the
// inspector's menu follow from the entry.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "render_offscreen/outputs/render_stats.h"

// X(CONSTANT, name, type of an element, the other members of its OutputType)
// clang-format off
#define SENSOR_OUTPUTS(X) \
    X(DEPTH, depth, float, .components = 1, .background = INFINITY, .false_color = false_color_depth, \
      .label = "Depth", .picture_summary = "Depth to look at: near is yellow", \
      .data_summary = "Metres along the optical axis as float32, infinity where nothing is") \
    X(IDS, ids, uint32_t, .components = 1, .false_color = false_color_ids, \
      .label = "Ids", .picture_summary = "A colour for each body", \
      .data_summary = "Body ids as uint32, 0 where nothing is") \
    X(NORMALS, normals, float, .components = 3, .false_color = false_color_normals, \
      .label = "Normals", .picture_summary = "Normals as colours", \
      .data_summary = "Normals in the camera's frame as three float32, zero where nothing is")

#define OUTPUT_ENUMERATOR(constant, ...) OUTPUT_##constant,
#define OUTPUT_BIT(constant, ...) RENDER_##constant = 1 << OUTPUT_##constant,
#define OUTPUT_MEMBER(constant, name, Element, ...) Element *name;

typedef enum Output {
    OUTPUT_COLOR,
    SENSOR_OUTPUTS(OUTPUT_ENUMERATOR)
    OUTPUT_COUNT,
    OUTPUT_FIRST_SENSOR = OUTPUT_COLOR + 1
} Output;

// For sets of outputs: RENDER_COLOR, RENDER_DEPTH and so on.
enum {
    RENDER_COLOR = 1 << OUTPUT_COLOR,
    SENSOR_OUTPUTS(OUTPUT_BIT)
};

// Each image has the camera's size and its top row first, or is NULL if it was not asked for. Sensor outputs
// are sampled at pixel centres, and show translucent surfaces as solid, but not sensor bodies.
typedef struct RenderResult {
    int width, height;
    union {
        struct {
            uint8_t *color; // sRGB in RGBA8; alpha is straight with a transparent background, and else means nothing
            SENSOR_OUTPUTS(OUTPUT_MEMBER)
        };
        void *images[OUTPUT_COUNT]; // the same, by Output
    };
    RenderStats stats;
} RenderResult;
// clang-format on

void render_result_free(RenderResult *result);

// The colour has only a name and a label.
typedef struct OutputType {
    const char *name, *label;
    bool is_integer;  // its elements are uint32 and not float32
    int components;   // elements a pixel, from 1 to 4; integers have 1
    float background; // of each element where nothing is
    void (*false_color)(const void *image, size_t pixel_count, uint8_t *pixels);
    const char *data_summary, *picture_summary; // of its .npy and its .png
} OutputType;

extern const OutputType output_types[OUTPUT_COUNT];

static inline size_t output_pixel_size(const OutputType *type) {
    return (size_t)type->components * (type->is_integer ? sizeof(uint32_t) : sizeof(float));
}
