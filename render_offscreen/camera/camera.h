// A camera at one moment, in OpenCV's terms: x right, y down, z forward, and the centre of the first pixel
// at (0, 0). view_camera.h makes one from a stage's view.
#pragma once

#include "base/json_writer.h"
#include "sim/math/vector.h"

typedef struct Camera {
    Pose pose; // from the camera's frame to the world's
    bool orthographic;
    int width, height;
    float fx, fy; // pixels; pixels a metre if orthographic
    float cx, cy;
    float near, far; // metres along the optical axis; `far` is finite
} Camera;

// A pose at `eye` whose z points at `target`, with `up` toward the top of the picture. If `up` lies along
// the line of sight, +Y is at the top (or +Z, looking along Y). `eye` must differ from `target`.
Pose camera_look_at(Vec3 eye, Vec3 target, Vec3 up);
// The focal length in pixels that gives this vertical field of view.
float camera_focal_length(int height, float fov_deg);
// The same picture on another grid of pixels, as for supersampling.
Camera camera_resized(const Camera *camera, int width, int height);

// The unit vector along the optical axis.
Vec3 camera_forward(const Camera *camera);
// A world point as (column, row, depth). The first two mean nothing unless the depth is positive.
Vec3 camera_project(const Camera *camera, Vec3 point);
// The world point that lies `depth` along the optical axis, behind this pixel.
Vec3 camera_unproject(const Camera *camera, float column, float row, float depth);

// The members of camera.json, into an open object.
void camera_write(JsonWriter *writer, const Camera *camera);
