// What the parts of an overlay draw with: lines, and marks that keep their size on the screen.
#pragma once

#include "render_offscreen/overlay/overlay_request.h"
#include "sim/math/bounds.h"

typedef struct DebugDraw {
    const OverlayRequest *request;
    OverlayList *list;
    float scale; // of line widths, marks and labels: 1 in a small picture, and more in a large one
    bool is_cut_short;
} DebugDraw;

typedef struct Pen {
    Rgba color;
    float width;
    bool on_top;
} Pen;

// The metres at `point` that look as long as so many (scaled) pixels.
float debug_draw_metres(const DebugDraw *draw, Vec3 point, float pixels);
// False if the camera can see nothing within `radius` of `point`.
bool debug_draw_may_see(const DebugDraw *draw, Vec3 point, float radius);

void debug_draw_line(DebugDraw *draw, Pen pen, Vec3 from, Vec3 to);
void debug_draw_arrow(DebugDraw *draw, Pen pen, Vec3 from, Vec3 to);
// Faces the camera. `radius` is in pixels.
void debug_draw_diamond(DebugDraw *draw, Pen pen, Vec3 point, float radius);
// About the X axis of `frame`, with angles from its Y axis.
void debug_draw_arc(DebugDraw *draw, Pen pen, Pose frame, float radius, float from_angle, float to_angle);
void debug_draw_box(DebugDraw *draw, Pen pen, Bounds bounds);

// In the world. Empty for a plane, and a point for a body with no shape.
Bounds body_world_bounds(const BodyState *state);

// The parts, each in a file of its own.
void debug_draw_bodies(DebugDraw *draw);
void debug_draw_contacts(DebugDraw *draw);
void debug_draw_joints(DebugDraw *draw);
void debug_draw_sensors(DebugDraw *draw);
void debug_draw_tendons(DebugDraw *draw);
void debug_draw_labels(DebugDraw *draw);
void debug_draw_hud(DebugDraw *draw);
void debug_draw_annotations(DebugDraw *draw);
// One line of text on a dark strip, with its top left corner or its middle at that pixel. Gives its height.
float debug_draw_note(DebugDraw *draw, const char *text, Rgba color, float column, float row,
                      bool is_centered);
// One line of text on a dark strip, at the bottom left or right.
void debug_draw_caption(DebugDraw *draw, const char *text, bool on_right);
