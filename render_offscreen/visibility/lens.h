// A camera with what drawing and culling derive from it.
//
// Clip space has y down, so that a target's row 0 is the top of the picture, and depth from 1 at `near` to
// 0 at `far`, which keeps a float's precision even from millimetres to kilometres.
#pragma once

#include "render_offscreen/camera.h"
#include "render_offscreen/geometry/affine.h"

typedef struct HalfSpace {
    Vec3 normal;
    float offset; // inside where normal . (point - eye) + offset >= 0
} HalfSpace;

enum {
    LENS_SIDES = 6
};

typedef struct Lens {
    Camera camera;
    Vec3 eye, right, down, forward;
    float to_clip[4][4]; // row by row, from a point less the eye
    // Stored depth is depth_base + depth_scale / metres, or times metres if orthographic.
    float depth_base, depth_scale;
    HalfSpace sides[LENS_SIDES];
} Lens;

Lens lens_make(const Camera *camera);

// A direction along the camera's axes.
static inline Vec3 lens_turn(const Lens *lens, Vec3 v) {
    return vec3_make(vec3_dot(v, lens->right), vec3_dot(v, lens->down), vec3_dot(v, lens->forward));
}

static inline float lens_depth(const Lens *lens, Vec3 point) {
    return vec3_dot(vec3_sub(point, lens->eye), lens->forward);
}

// The metres that a pixel covers at this distance.
static inline float lens_pixel_size(const Lens *lens, float distance) {
    float focal_length = lens->camera.fx > lens->camera.fy ? lens->camera.fx : lens->camera.fy;
    return (lens->camera.orthographic ? 1 : distance) / focal_length;
}

// Bits 0 and 1 of `index` choose a corner of the picture.
Vec3 lens_corner(const Lens *lens, int index, float depth);

enum {
    LENS_ALL_SIDES = (1 << LENS_SIDES) - 1,
    LENS_OUTSIDE = -1
};

// Those of `sides`, a bit for each, that cut the box; or LENS_OUTSIDE.
int lens_clip(const Lens *lens, Extent extent, int sides);
