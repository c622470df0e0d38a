// What to draw, and which outputs to give.
#pragma once

#include "render_offscreen/camera/camera.h"
#include "render_offscreen/outputs/outputs.h"
#include "render_offscreen/overlay/overlay_list.h"
#include "sim/definitions/stage.h"
#include "sim/world/snapshot.h"

typedef struct RenderRequest {
    const Snapshot *snapshot;
    Camera camera;
    unsigned outputs; // of RENDER_COLOR and the like

    const char *hidden; // or NULL: a pattern for the names of bodies to leave out

    // These affect the colour alone.
    bool shadows;
    bool hides_planes;
    bool transparent_background;
    int aa;                     // 2 draws two by two samples a pixel; 0 and 1 draw one
    const OverlayList *overlay; // or NULL
    const Snapshot *ghost;      // or NULL: its bodies are drawn translucent where they differ
    const View *view;           // or NULL: the view that `camera` came from, whose motion may blur
    bool time_passes;           // waits for each pass, so that its time is its own; slower

    // Optional: asked between draws. If it says so, the frame fails with ERROR_CANCELLED.
    bool (*is_abandoned)(void *context);
    void *context;

    bool draw_everything; // no culling and no cached shadows: the same pixels, slower
    bool shadows_by_gl;   // no caster is drawn on the CPU: likewise
} RenderRequest;
