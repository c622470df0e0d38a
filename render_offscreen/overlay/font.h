// Text as quads, from FreeType. For one thread at a time.
//
// Glyphs are cached in pages of 128 code points at one size. A page is the same whatever was drawn before,
// so pixels are too.
#pragma once

#include "render_offscreen/overlay/overlay_list.h"

typedef struct Font Font;

enum {
    FONT_SMALLEST_LINE = 6,
    FONT_LARGEST_LINE = 256
};

// Looks for DejaVu Sans on first use. Without it, it warns once, and text takes no room and draws nothing.
Font *font_create(void);
void font_destroy(Font *font);

// `text` is one line of UTF-8, and `line_height` is in pixels, within the limits above.
int font_measure(Font *font, const char *text, size_t size, int line_height);
void font_draw(Font *font, const char *text, size_t size, int line_height, int left, int top, Rgba color,
               OverlayList *list);
