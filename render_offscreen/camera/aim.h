// What a request changes in a view, and where the result stands and looks.
#pragma once

#include "sim/definitions/view.h"

enum {
    CAMERA_PATTERN_SIZE = 256
};

// Changes nothing when zeroed. An `eye` or `target` is in the world's frame, and takes the view off its body.
typedef struct CameraOverrides {
    int width, height; // with one alone, the other keeps the view's shape
    bool has_eye, has_target, has_up, has_cx, has_cy, has_orbit;
    Vec3 eye, target, up;
    float fov_deg, fx, fy, cx, cy;
    float ortho_height; // metres; makes the view orthographic
    float near, far;
    // A pattern, or "". The camera keeps its direction, and moves to frame the bodies whose names match.
    char fit[CAMERA_PATTERN_SIZE];
    float orbit_deg; // of the eye round the target, about `up`
} CameraOverrides;

// Where a view stands and what it looks at, in the world's frame.
typedef struct LookAt {
    Vec3 eye, target, up;
    const View *view; // of the snapshot's stage
} LookAt;
