// A camera with what drawing and culling derive from it.
//
// Clip space has y down, so that a target's row 0 is the top of the picture, and depth from 1 at `near` to
// 0 at `far`, which keeps a float's precision even from millimetres to kilometres.
#pragma once

#include "render_offscreen/camera/camera.h"
#include "render_offscreen/geometry/affine.h"

typedef struct HalfSpace {
    Vec3 normal;
    float offset; // inside where normal . (point - eye) + offset >= 0
} HalfSpace;

enum {
    FRUSTUM_SIDES = 6
};

typedef struct Frustum {
    Camera camera;
    Vec3 eye, right, down, forward;
    float to_clip[4][4]; // row by row, from a point less the eye
    // Stored depth is depth_base + depth_scale / metres, or times metres if orthographic.
    float depth_base, depth_scale;
    HalfSpace sides[FRUSTUM_SIDES];
} Frustum;

Frustum frustum_make(const Camera *camera);

// A direction along the camera's axes.
static inline Vec3 frustum_turn(const Frustum *frustum, Vec3 v) {
    return vec3_make(vec3_dot(v, frustum->right), vec3_dot(v, frustum->down), vec3_dot(v, frustum->forward));
}

static inline float frustum_depth(const Frustum *frustum, Vec3 point) {
    return vec3_dot(vec3_sub(point, frustum->eye), frustum->forward);
}

// The metres that a pixel covers at this distance.
static inline float frustum_pixel_size(const Frustum *frustum, float distance) {
    float focal_length = frustum->camera.fx > frustum->camera.fy ? frustum->camera.fx : frustum->camera.fy;
    return (frustum->camera.orthographic ? 1 : distance) / focal_length;
}

// Bits 0 and 1 of `index` choose a corner of the picture.
Vec3 frustum_corner(const Frustum *frustum, int index, float depth);

enum {
    FRUSTUM_ALL_SIDES = (1 << FRUSTUM_SIDES) - 1,
    FRUSTUM_OUTSIDE = -1
};

// Those of `sides`, a bit for each, that cut the box; or FRUSTUM_OUTSIDE.
int frustum_clip(const Frustum *frustum, Extent extent, int sides);
