// Text and sprites that a scene draws over its frames.
#pragma once

#include "sim/definitions/material.h"

// Row by row, so that `anchor % 3` is the column and `anchor / 3` the row.
typedef enum HudAnchor {
    HUD_TOP_LEFT,
    HUD_TOP,
    HUD_TOP_RIGHT,
    HUD_LEFT,
    HUD_CENTER,
    HUD_RIGHT,
    HUD_BOTTOM_LEFT,
    HUD_BOTTOM,
    HUD_BOTTOM_RIGHT,
} HudAnchor;

typedef struct HudItem {
    // Exactly one of these is set.
    const char *text;     // "{name}" shows a variable
    TextureSource sprite; // never a view; see stage_texture_image

    const char *body; // if set, the item is centred on that body instead of at `anchor`
    HudAnchor anchor;
    float offset[2]; // pixels, right and down
    float size;      // the height of a line or of the sprite in pixels; 0 is the usual size
    Color color;
    Color background; // behind text; clear by default
    const char *view; // the only view that shows it, or NULL
} HudItem;
