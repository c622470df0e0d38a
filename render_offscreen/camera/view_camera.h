// Turns a stage's view, and what a request changes in it, into a camera for one snapshot.
#pragma once

#include "render_offscreen/camera/camera.h"
#include "sim/definitions/view.h"
#include "sim/world/snapshot.h"

// Changes nothing when zeroed. An `eye` or `target` is in the world's frame, and takes the view off its body.
typedef struct CameraOverrides {
    int width, height; // with one alone, the other keeps the view's shape
    bool has_eye, has_target, has_up, has_cx, has_cy;
    Vec3 eye, target, up;
    float fov_deg, fx, fy, cx, cy;
    float ortho_height; // metres; makes the view orthographic
    float near, far;
} CameraOverrides;

// Where a view stands and what it looks at, in the world's frame.
typedef struct LookAt {
    Vec3 eye, target, up;
    const View *view; // of the snapshot's stage
} LookAt;

// `name` NULL is the stage's first view, and `overrides` may be NULL. An unknown view or an impossible camera
// is ERROR_INVALID; a view whose body is not there is ERROR_NOT_FOUND.
bool view_camera(const Snapshot *snapshot, const char *name, const CameraOverrides *overrides, Camera *camera,
                 Error *error);
// The same, and also where it looks from and at, from which a client can orbit.
bool view_camera_and_look_at(const Snapshot *snapshot, const char *name, const CameraOverrides *overrides,
                             Camera *camera, LookAt *look_at, Error *error);
