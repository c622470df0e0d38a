#include "render_offscreen/overlay/overlay.h"

#include <stdio.h>

#include "render_offscreen/overlay/debug_draw.h"

#define OVERLAY_NAME(constant, name) #name,

const char *const overlay_names[] = {OVERLAYS(OVERLAY_NAME) NULL};

static void debug_draw_tick(DebugDraw *draw) {
    const Snapshot *snapshot = draw->request->snapshot;
    double tick = (double)snapshot->tick + draw->request->tick_fraction;
    char text[96];
    snprintf(text, sizeof text, "tick %.*f · %.3f s", draw->request->tick_fraction > 0 ? 2 : 0, tick,
             tick / snapshot->scene->settings.rate);
    debug_draw_caption(draw, text, false);
}

void overlay_build(const OverlayRequest *request, OverlayList *list) {
    DebugDraw draw = {request, list, .scale = CLAMP((float)request->camera->height / 600, 1, 8)};
    if (request->kinds & OVERLAY_JOINTS) {
        debug_draw_joints(&draw);
    }
    if (request->kinds & OVERLAY_CONTACTS) {
        debug_draw_contacts(&draw);
    }
    if (request->kinds & OVERLAY_TENDONS) {
        debug_draw_tendons(&draw);
    }
    if (request->kinds & OVERLAY_SENSORS) {
        debug_draw_sensors(&draw);
    }
    debug_draw_bodies(&draw);
    if (request->kinds & OVERLAY_LABELS) {
        debug_draw_labels(&draw);
    }
    if (request->view) {
        debug_draw_hud(&draw);
        debug_draw_annotations(&draw);
    }
    if (request->kinds & OVERLAY_TICK) {
        debug_draw_tick(&draw);
    }
    if (draw.is_cut_short) {
        debug_draw_caption(&draw, "too many lines: some are left out", true);
    }
}
