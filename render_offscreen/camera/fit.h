// Frames some bodies.
#pragma once

#include "render_offscreen/camera/aim.h"
#include "render_offscreen/camera/camera.h"
#include "sim/world/snapshot.h"

// Centres those that `overrides->fit` names, from the side that `look_at` had or from a given eye, and from
// as near as holds them all; an orthographic camera also changes its scale. With an orbit, it aims at their
// middle, and they stay in the picture all the way round. ERROR_NOT_FOUND if no body of finite size matches.
bool camera_fit(const Snapshot *snapshot, const CameraOverrides *overrides, Camera *camera, LookAt *look_at,
                Error *error);
