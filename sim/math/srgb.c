#include "sim/math/srgb.h"

#include <pthread.h>

#include "base/memory.h"

enum {
    DECODE_STEPS = 255 * 4, // so that every byte has an entry of its own
    ENCODE_STEPS = 16383
};

static float decode_table[DECODE_STEPS + 2];
static uint8_t encode_table[ENCODE_STEPS + 1];
static pthread_once_t tables_once = PTHREAD_ONCE_INIT;

static double decode(double value) {
    return value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
}

static void fill_tables(void) {
    for (size_t i = 0; i < COUNT_OF(decode_table); i++) {
        decode_table[i] = (float)decode((double)i / DECODE_STEPS);
    }
    int step = 0;
    for (int byte = 0; byte <= 255; byte++) {
        double last_step = MIN(decode((byte + 0.5) / 255), 1) * ENCODE_STEPS;
        for (; step <= last_step; step++) {
            encode_table[step] = (uint8_t)byte;
        }
    }
}

static float look_up(float value) {
    float position = CLAMP(value, 0.0f, 1.0f) * DECODE_STEPS;
    int step = (int)position;
    return decode_table[step] + (decode_table[step + 1] - decode_table[step]) * (position - (float)step);
}

float srgb_to_linear(float value) {
    pthread_once(&tables_once, fill_tables);
    return look_up(value);
}

uint8_t srgb_byte_from_linear(float value) {
    pthread_once(&tables_once, fill_tables);
    return encode_table[lrintf(CLAMP(value, 0.0f, 1.0f) * ENCODE_STEPS)];
}

float srgb_from_linear(float linear) {
    if (linear >= 1) {
        return 1;
    }
    return linear > 0.0031308f ? 1.055f * powf(linear, 1 / 2.4f) - 0.055f : 12.92f * fmaxf(linear, 0);
}

Vec3 srgb_color_to_linear(Color color) {
    pthread_once(&tables_once, fill_tables);
    return vec3_make(look_up(color.r), look_up(color.g), look_up(color.b));
}
