// The pixel centres that a box or a sphere covers, row by row. An outline is drawn a little inside or a
// little outside the true one, by more than the GPU's rounding, so that it errs on a known side.
#pragma once

#include "render_offscreen/scenery/scenery.h"
#include "render_offscreen/visibility/lens.h"

typedef enum OutlineSide {
    OUTLINE_INSIDE = -1,
    OUTLINE_OUTSIDE = 1
} OutlineSide;

enum {
    OUTLINE_MAX_EDGES = 6
};

// Bounds the column at `slope * row + offset`, give or take `margin`.
typedef struct OutlineEdge {
    float slope, offset, margin;
} OutlineEdge;

typedef struct Outline {
    float left, right, top, bottom; // of the true outline
    float far;                      // no point of the surface that shows is deeper
    bool is_round;
    union {
        struct {
            OutlineEdge edges[2][OUTLINE_MAX_EDGES]; // on the left and on the right
            int edge_counts[2];
            float level_top, level_bottom; // the rows between edges that are too level to bound a column
        };
        struct {
            float center_x, center_y, shear, half_width; // of an ellipse; the width is that of its middle row
            float margin_share;                          // of its size
            float row_share;                             // of half its height
        };
    };
} Outline;

// Whether a sphere is round, and clear enough of the near plane to be traced.
bool item_is_traceable(const Item *item, const Lens *lens);

// Of the box round the item's mesh. False if that reaches the near plane.
bool outline_of_box(const Item *item, const Mesh *mesh, const Lens *lens, Outline *outline);
// The item must be traceable. False if the outline is too large to be precise.
bool outline_of_sphere(const Item *item, const Lens *lens, Outline *outline);

typedef struct Span {
    int first, last; // empty if the first is larger
} Span;

typedef struct Window {
    Span columns, rows;
} Window;

// Holds a traceable sphere, with room to spare.
Window window_round_sphere(const Item *item, const Lens *lens);

Span outline_rows(const Outline *outline, OutlineSide side, int height);
Span outline_columns(const Outline *outline, OutlineSide side, int row, int width);
// Holds every row's columns.
Span outline_widest(const Outline *outline, int width);
