#include "render_offscreen/overlay/overlay.h"

#include <stdio.h>

#include "render_offscreen/overlay/sketch.h"

const char *const overlay_names[] = {"colliders", "contacts", "joints", "bounds", "velocities", "sleep",
                                     "trails",    "labels",   "axes",   "tick",   NULL};

static void sketch_tick(Sketch *sketch) {
    const Snapshot *snapshot = sketch->request->snapshot;
    double tick = (double)snapshot->tick + sketch->request->tick_fraction;
    char text[96];
    snprintf(text, sizeof text, "tick %.*f · %.3f s", sketch->request->tick_fraction > 0 ? 2 : 0, tick,
             tick / snapshot->scene->settings.rate);
    sketch_caption(sketch, text, false);
}

void overlay_build(const OverlayRequest *request, OverlayList *list) {
    Sketch sketch = {request, list, .scale = CLAMP((float)request->camera->height / 600, 1, 8)};
    if (request->kinds & OVERLAY_JOINTS) {
        sketch_joints(&sketch);
    }
    if (request->kinds & OVERLAY_CONTACTS) {
        sketch_contacts(&sketch);
    }
    sketch_bodies(&sketch);
    if (request->kinds & OVERLAY_LABELS) {
        sketch_labels(&sketch);
    }
    if (request->view) {
        sketch_hud(&sketch);
    }
    if (request->kinds & OVERLAY_TICK) {
        sketch_tick(&sketch);
    }
    if (sketch.is_cut_short) {
        sketch_caption(&sketch, "too many lines: some are left out", true);
    }
}
