// Planes and upright boxes under affine transforms.
#pragma once

#include "sim/math/affine.h"

// Of the plane z = 0, on the side of +Z.
static inline Vec3 plane_normal(const Affine *plane) {
    return vec3_scale(vec3_normalize(vec3_cross(plane->axes[0], plane->axes[1])),
                      affine_mirrors(plane) ? -1 : 1);
}

static inline Vec3 vec3_abs(Vec3 v) {
    return vec3_make(fabsf(v.x), fabsf(v.y), fabsf(v.z));
}

// An upright box.
typedef struct Extent {
    Vec3 center, half;
} Extent;

static inline Extent extent_of_bounds(Bounds bounds) {
    return (Extent){vec3_scale(vec3_add(bounds.min, bounds.max), 0.5f),
                    vec3_scale(vec3_sub(bounds.max, bounds.min), 0.5f)};
}

static inline Extent extent_transform(Extent extent, const Affine *affine) {
    Affine spread = {
        .axes = {vec3_abs(affine->axes[0]), vec3_abs(affine->axes[1]), vec3_abs(affine->axes[2])}};
    return (Extent){affine_point(affine, extent.center), affine_direction(&spread, extent.half)};
}

// How far it reaches from its centre along a unit vector.
static inline float extent_reach(Extent extent, Vec3 direction) {
    return vec3_dot(extent.half, vec3_abs(direction));
}

// 0 for a point inside.
static inline float extent_distance(Extent extent, Vec3 point) {
    Vec3 gap = vec3_sub(vec3_abs(vec3_sub(point, extent.center)), extent.half);
    return vec3_length(vec3_make(gap.x > 0 ? gap.x : 0, gap.y > 0 ? gap.y : 0, gap.z > 0 ? gap.z : 0));
}

// Bits 0 to 2 of `index` choose the side along each axis.
static inline Vec3 extent_corner(Extent extent, int index) {
    Vec3 sides = {index & 1 ? 1.0f : -1.0f, index & 2 ? 1.0f : -1.0f, index & 4 ? 1.0f : -1.0f};
    return vec3_add(extent.center, vec3_multiply(extent.half, sides));
}
