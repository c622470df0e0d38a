// Transforms that may scale and shear, which a Pose cannot.
#pragma once

#include "sim/math/vector.h"

typedef struct Affine {
    Vec3 axes[3]; // where the unit vectors go
    Vec3 origin;
} Affine;

static inline Vec3 affine_direction(const Affine *affine, Vec3 v) {
    Vec3 sum = vec3_add(vec3_scale(affine->axes[0], v.x), vec3_scale(affine->axes[1], v.y));
    return vec3_add(sum, vec3_scale(affine->axes[2], v.z));
}

static inline Vec3 affine_point(const Affine *affine, Vec3 point) {
    return vec3_add(affine->origin, affine_direction(affine, point));
}

static inline Affine affine_from_pose(Pose pose) {
    Quat q = pose.rotation;
    return (Affine){
        {{1 - 2 * (q.y * q.y + q.z * q.z), 2 * (q.x * q.y + q.z * q.w), 2 * (q.x * q.z - q.y * q.w)},
         {2 * (q.x * q.y - q.z * q.w), 1 - 2 * (q.x * q.x + q.z * q.z), 2 * (q.y * q.z + q.x * q.w)},
         {2 * (q.x * q.z + q.y * q.w), 2 * (q.y * q.z - q.x * q.w), 1 - 2 * (q.x * q.x + q.y * q.y)}},
        pose.position};
}

// Applies `pose` first.
static inline Affine affine_move(const Affine *parent, Pose pose) {
    Affine child = affine_from_pose(pose);
    return (Affine){{affine_direction(parent, child.axes[0]), affine_direction(parent, child.axes[1]),
                     affine_direction(parent, child.axes[2])},
                    affine_point(parent, child.origin)};
}

// Applies `scale` first.
static inline Affine affine_scale(const Affine *affine, Vec3 scale) {
    return (Affine){{vec3_scale(affine->axes[0], scale.x), vec3_scale(affine->axes[1], scale.y),
                     vec3_scale(affine->axes[2], scale.z)},
                    affine->origin};
}

// The point that `affine` takes to this one.
static inline Vec3 affine_unplace(const Affine *affine, Vec3 point) {
    const Vec3 *axes = affine->axes;
    Vec3 offset = vec3_sub(point, affine->origin);
    Vec3 shares = {vec3_dot(vec3_cross(axes[1], axes[2]), offset),
                   vec3_dot(vec3_cross(axes[2], axes[0]), offset),
                   vec3_dot(vec3_cross(axes[0], axes[1]), offset)};
    return vec3_scale(shares, 1 / vec3_dot(vec3_cross(axes[0], axes[1]), axes[2]));
}

static inline bool affine_mirrors(const Affine *affine) {
    return vec3_dot(vec3_cross(affine->axes[0], affine->axes[1]), affine->axes[2]) < 0;
}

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
