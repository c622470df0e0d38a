// The pixel centres that a box or a sphere covers, row by row. A silhouette is drawn a little inside or a
// little outside the true one, by more than the GPU's rounding, so that it errs on a known side.
#pragma once

#include "render_offscreen/scene/render_scene.h"
#include "render_offscreen/visibility/frustum.h"

typedef enum SilhouetteSide {
    SILHOUETTE_INSIDE = -1,
    SILHOUETTE_OUTSIDE = 1
} SilhouetteSide;

enum {
    SILHOUETTE_MAX_EDGES = 6
};

// Bounds the column at `slope * row + offset`, give or take `margin`.
typedef struct SilhouetteEdge {
    float slope, offset, margin;
} SilhouetteEdge;

typedef struct Silhouette {
    float left, right, top, bottom; // of the true silhouette
    float far;                      // no point of the surface that shows is deeper
    bool is_round;
    union {
        struct {
            SilhouetteEdge edges[2][SILHOUETTE_MAX_EDGES]; // on the left and on the right
            int edge_counts[2];
            float level_top, level_bottom; // the rows between edges that are too level to bound a column
        };
        struct {
            float center_x, center_y, shear, half_width; // of an ellipse; the width is that of its middle row
            float margin_share;                          // of its size
            float row_share;                             // of half its height
        };
    };
} Silhouette;

// Whether a sphere is round, and clear enough of the near plane to be traced.
bool item_is_traceable(const DrawItem *item, const Frustum *frustum);

// Of the box round the item's mesh. False if that reaches the near plane.
bool silhouette_of_box(const DrawItem *item, const Mesh *mesh, const Frustum *frustum,
                       Silhouette *silhouette);
// The item must be traceable. False if the silhouette is too large to be precise.
bool silhouette_of_sphere(const DrawItem *item, const Frustum *frustum, Silhouette *silhouette);

typedef struct PixelSpan {
    int first, last; // empty if the first is larger
} PixelSpan;

typedef struct PixelRect {
    PixelSpan columns, rows;
} PixelRect;

// Holds a traceable sphere, with room to spare.
PixelRect rect_round_sphere(const DrawItem *item, const Frustum *frustum);

PixelSpan silhouette_rows(const Silhouette *silhouette, SilhouetteSide side, int height);
PixelSpan silhouette_columns(const Silhouette *silhouette, SilhouetteSide side, int row, int width);
// Holds every row's columns.
PixelSpan silhouette_widest(const Silhouette *silhouette, int width);
