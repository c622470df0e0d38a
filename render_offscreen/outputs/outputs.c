#include "render_offscreen/outputs/outputs.h"

#include <math.h>
#include <stdlib.h>

#include "render_offscreen/outputs/false_color.h"

// clang-format off
#define IS_INTEGER(Element) _Generic((Element)0, uint32_t: true, float: false)
#define OUTPUT_TYPE(constant, name, Element, ...) {#name, .is_integer = IS_INTEGER(Element), __VA_ARGS__},

const OutputType output_types[OUTPUT_COUNT] = {
    {"color", .label = "Colour"},
    SENSOR_OUTPUTS(OUTPUT_TYPE)
};
// clang-format on

void render_result_free(RenderResult *result) {
    for (Output output = 0; output < OUTPUT_COUNT; output++) {
        free(result->images[output]);
    }
    *result = (RenderResult){0};
}
