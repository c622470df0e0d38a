// Marks a selected body in a finished frame.
#pragma once

#include <stdint.h>

// Tints the pixels whose id is `id`, and draws an outline round them. `pixels` is RGBA8.
void highlight_body(uint8_t *pixels, const uint32_t *ids, int width, int height, uint32_t id);
