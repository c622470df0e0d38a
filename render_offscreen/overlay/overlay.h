// Builds what is drawn over a frame from snapshots alone: the debugging overlays and the scene's hud.
#pragma once

#include "render_offscreen/camera/camera.h"
#include "render_offscreen/overlay/font.h"
#include "sim/world/snapshot.h"

// Bit n is overlay_names[n].
typedef enum OverlayKind {
    OVERLAY_COLLIDERS = 1 << 0,
    OVERLAY_CONTACTS = 1 << 1, // needs a snapshot with contacts
    OVERLAY_JOINTS = 1 << 2,
    OVERLAY_BOUNDS = 1 << 3,
    OVERLAY_VELOCITIES = 1 << 4,
    OVERLAY_SLEEP = 1 << 5,
    OVERLAY_TRAILS = 1 << 6,
    OVERLAY_LABELS = 1 << 7,
    OVERLAY_AXES = 1 << 8,
    OVERLAY_TICK = 1 << 9,
} OverlayKind;

enum {
    OVERLAY_MAX_LINES = 500000 // past it, the picture says that some are left out
};

// Ends with NULL.
extern const char *const overlay_names[];

typedef struct OverlayRequest {
    const Snapshot *snapshot;
    double tick_fraction;        // how far the snapshot lies past its tick
    const Snapshot *const *past; // for trails, oldest first
    size_t past_count;
    const Camera *camera;
    const char *view; // the name of the view, which chooses the hud's items; NULL for no hud
    unsigned kinds;   // of OverlayKind
    Font *font;
} OverlayRequest;

void overlay_build(const OverlayRequest *request, OverlayList *list);
