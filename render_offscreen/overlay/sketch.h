// What the parts of an overlay draw with: lines, and marks that keep their size on the screen.
#pragma once

#include "render_offscreen/extent.h"
#include "render_offscreen/overlay/overlay.h"

typedef struct Sketch {
    const OverlayRequest *request;
    OverlayList *list;
    float scale; // of line widths, marks and labels: 1 in a small picture, and more in a large one
    bool is_cut_short;
} Sketch;

typedef struct Pen {
    Rgba color;
    float width;
    bool on_top;
} Pen;

// The metres at `point` that look as long as so many (scaled) pixels.
float sketch_metres(const Sketch *sketch, Vec3 point, float pixels);
// False if the camera can see nothing within `radius` of `point`.
bool sketch_may_see(const Sketch *sketch, Vec3 point, float radius);

void sketch_line(Sketch *sketch, Pen pen, Vec3 from, Vec3 to);
void sketch_arrow(Sketch *sketch, Pen pen, Vec3 from, Vec3 to);
// Faces the camera. `radius` is in pixels.
void sketch_diamond(Sketch *sketch, Pen pen, Vec3 point, float radius);
// About the X axis of `frame`, with angles from its Y axis.
void sketch_arc(Sketch *sketch, Pen pen, Pose frame, float radius, float from_angle, float to_angle);
void sketch_box(Sketch *sketch, Pen pen, Bounds bounds);

// In the world. Empty for a plane, and a point for a body with no shape.
Bounds body_world_bounds(const BodyState *state);

// The parts, each in a file of its own.
void sketch_bodies(Sketch *sketch);
void sketch_contacts(Sketch *sketch);
void sketch_joints(Sketch *sketch);
void sketch_labels(Sketch *sketch);
void sketch_hud(Sketch *sketch);
// One line of text on a dark strip, at the bottom left or right.
void sketch_caption(Sketch *sketch, const char *text, bool on_right);
