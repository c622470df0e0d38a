// Boxes that lie along the axes.
#pragma once

#include "sim/math/vector.h"

// Holds nothing until a point is added.
Bounds bounds_empty(void);
bool bounds_is_empty(Bounds bounds);
Bounds bounds_add_point(Bounds bounds, Vec3 point);
Bounds bounds_union(Bounds a, Bounds b);
Bounds bounds_grow(Bounds bounds, float margin);
// Touching counts.
bool bounds_overlap(Bounds a, Bounds b);
// The point of the bounds that is nearest to `point`.
Vec3 bounds_nearest(Bounds bounds, Vec3 point);
Bounds bounds_transform(Bounds bounds, Pose pose);

// The rest are for bounds that are not empty.
static inline Vec3 bounds_middle(Bounds bounds) {
    return vec3_lerp(bounds.min, bounds.max, 0.5f);
}

// Of the sphere through its corners.
static inline float bounds_radius(Bounds bounds) {
    return vec3_length(vec3_sub(bounds.max, bounds.min)) / 2;
}

// Bits 0, 1 and 2 of `index` choose the high side of x, y and z.
static inline Vec3 bounds_corner(Bounds bounds, int index) {
    return vec3_make(index & 1 ? bounds.max.x : bounds.min.x, index & 2 ? bounds.max.y : bounds.min.y,
                     index & 4 ? bounds.max.z : bounds.min.z);
}
