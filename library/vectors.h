// The host's arrays of floats, as the core takes them.
#pragma once

#include "sim/math/vector.h"

static inline Vec3 vec3_or_zero(const float *values) {
    return values ? (Vec3){values[0], values[1], values[2]} : (Vec3){0};
}

// Of unit length; but zeros stay, so that they are refused. Call it with the numeric mode pinned.
static inline Quat rotation_of_argument(const float *values) {
    Quat given = {values[0], values[1], values[2], values[3]};
    bool is_zero = given.x == 0 && given.y == 0 && given.z == 0 && given.w == 0;
    return is_zero ? given : quat_normalize(given);
}
