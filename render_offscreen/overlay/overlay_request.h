// What is to be drawn over a frame.
#pragma once

#include "render_offscreen/camera/camera.h"
#include "render_offscreen/overlay/font.h"
#include "sim/world/snapshot.h"

// X(CONSTANT, name). Contacts need a snapshot that has them.
// clang-format off
#define OVERLAYS(X) \
    X(COLLIDERS, colliders) X(CONTACTS, contacts) X(JOINTS, joints) X(BOUNDS, bounds) \
    X(VELOCITIES, velocities) X(SLEEP, sleep) X(TRAILS, trails) X(LABELS, labels) X(AXES, axes) X(TICK, tick) \
    X(SENSORS, sensors) X(TENDONS, tendons)
// clang-format on

#define OVERLAY_INDEX(constant, name) OVERLAY_INDEX_##constant,
#define OVERLAY_BIT(constant, name) OVERLAY_##constant = 1 << OVERLAY_INDEX_##constant,

enum {
    OVERLAYS(OVERLAY_INDEX)
};

// Bit n is overlay_names[n].
typedef enum OverlayKind {
    OVERLAYS(OVERLAY_BIT)
} OverlayKind;

enum {
    OVERLAY_MAX_LINES = 500000 // past it, the picture says that some are left out
};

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
