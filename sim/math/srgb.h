// Between sRGB, in which colours are written and pictures stored, and linear light, in which they add.
#pragma once

#include <stdint.h>

#include "sim/math/vector.h"

// These clamp to 0..1.
float srgb_to_linear(float value);
uint8_t srgb_byte_from_linear(float value);
float srgb_from_linear(float linear);

Vec3 srgb_color_to_linear(Color color);
