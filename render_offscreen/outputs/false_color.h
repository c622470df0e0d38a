// Sensor data as pictures for people. Each writes `count` RGBA8 pixels, black where nothing is.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Floats. From yellow at the frame's nearest depth to dark blue at its farthest, evenly in 1 / depth.
void false_color_depth(const void *image, size_t count, uint8_t *pixels);
// Of uint32. A body keeps its colour in every frame.
void false_color_ids(const void *image, size_t count, uint8_t *pixels);
// Three floats a pixel, in the camera's frame. As in a normal map, red is right, green up and blue toward the
// viewer.
void false_color_normals(const void *image, size_t count, uint8_t *pixels);
