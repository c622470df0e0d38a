// Compares pictures with the PNGs of a baseline, as decoded pixels.
#pragma once

#include "render_offscreen/encode/encode.h"

enum {
    // Between renderers, this many pixels may differ by more than this many levels. On one renderer, none may
    // differ at all. Moving the nearest of 1,000 boxes by 1 cm changes upwards of 60 pixels by that much.
    FOREIGN_PIXELS_ALLOWED = 10,
    FOREIGN_LEVELS_ALLOWED = 8,
};

typedef struct PictureDifference {
    size_t changed, changed_much; // pixels: by any amount, and by more than FOREIGN_LEVELS_ALLOWED
    int most_levels;
    Buffer pixels; // the expected picture, faded, with changes in orange and large ones in red
} PictureDifference;

// The two have one size. Alpha is left out.
PictureDifference pictures_compare(Picture expected, Picture actual);
size_t pictures_count_changed(Picture a, Picture b);
bool picture_difference_passes(const PictureDifference *difference, bool is_same_renderer);
