// A named camera, as a scene describes it.
#pragma once

#include "sim/definitions/common.h"

typedef struct View {
    const char *name;
    // At most one of these names a body. `eye`, `target` and `up` are then offsets from its position along
    // the world's axes (follow), or are in its own frame (mount).
    const char *follow, *mount;
    // Without `eye`: a fixed view frames the scene, a following one its body, and a mounted one is at the
    // body's origin. Without `target`: the middle of the scene, the body, or along the mount's +X.
    bool has_eye, has_target;
    Vec3 eye, target, up;
    int width, height;
    float fov_deg;      // vertical
    float ortho_height; // if not 0, the view is orthographic and this many metres tall
    bool has_intrinsics;
    float fx, fy, cx, cy; // as in OpenCV, for `width` by `height`; all set if has_intrinsics
    float near, far;      // metres along the optical axis; 0 leaves the choice to the camera
} View;

// Called "main", and frames the scene.
extern const View default_view;
