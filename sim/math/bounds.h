// Measures of bounds that are not empty.
#pragma once

#include "sim/math/vector.h"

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
