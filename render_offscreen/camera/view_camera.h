// Turns a stage's view, and what a request changes in it, into a camera for one snapshot.
#pragma once

#include "render_offscreen/camera/aim.h"
#include "render_offscreen/camera/camera.h"
#include "sim/world/snapshot.h"

// `name` NULL is the stage's first view, and `overrides` may be NULL. An unknown view or an impossible camera
// is ERROR_INVALID; a view whose body is not there is ERROR_NOT_FOUND.
bool view_camera(const Snapshot *snapshot, const char *name, const CameraOverrides *overrides, Camera *camera,
                 Error *error);
// The same, and also where it looks from and at, from which a client can orbit.
bool view_camera_and_look_at(const Snapshot *snapshot, const char *name, const CameraOverrides *overrides,
                             Camera *camera, LookAt *look_at, Error *error);
