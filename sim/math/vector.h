// Vectors, rotations and poses for the simulation. They are written out here, not taken from a library,
// because the order of each operation is part of the engine's bits.
#pragma once

#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846
#define RADIANS_PER_DEGREE (PI / 180.0)

// Each of these is a plain run of floats, so `&value.x` serves as an array.
typedef struct Vec3 {
    float x, y, z;
} Vec3;

typedef struct Quat {
    float x, y, z, w;
} Quat;

typedef struct Pose {
    Vec3 position;
    Quat rotation;
} Pose;

typedef struct Bounds {
    Vec3 min, max;
} Bounds;

// sRGB and straight alpha, in 0..1.
typedef struct Color {
    float r, g, b, a;
} Color;

static inline Vec3 vec3_make(float x, float y, float z) {
    Vec3 result = {x, y, z};
    return result;
}

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return vec3_make(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return vec3_make(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline Vec3 vec3_scale(Vec3 v, float factor) {
    return vec3_make(v.x * factor, v.y * factor, v.z * factor);
}

static inline Vec3 vec3_multiply(Vec3 a, Vec3 b) {
    return vec3_make(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline float vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return vec3_make(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float vec3_length(Vec3 v) {
    return sqrtf(vec3_dot(v, v));
}

static inline Vec3 vec3_lerp(Vec3 from, Vec3 to, float fraction) {
    return vec3_add(from, vec3_scale(vec3_sub(to, from), fraction));
}

static inline bool vec3_is_zero(Vec3 v) {
    return v.x == 0 && v.y == 0 && v.z == 0;
}

static inline bool vec3_is_finite(Vec3 v) {
    return isfinite(v.x) && isfinite(v.y) && isfinite(v.z);
}

static inline Quat quat_identity(void) {
    Quat result = {0, 0, 0, 1};
    return result;
}

static inline Quat quat_conjugate(Quat q) {
    Quat result = {-q.x, -q.y, -q.z, q.w};
    return result;
}

static inline Vec3 quat_rotate(Quat q, Vec3 v) {
    Vec3 axis = {q.x, q.y, q.z};
    Vec3 twice_cross = vec3_scale(vec3_cross(axis, v), 2);
    return vec3_add(vec3_add(v, vec3_scale(twice_cross, q.w)), vec3_cross(axis, twice_cross));
}

static inline Pose pose_identity(void) {
    Pose result = {{0, 0, 0}, {0, 0, 0, 1}};
    return result;
}

static inline Vec3 pose_apply(Pose pose, Vec3 point) {
    return vec3_add(pose.position, quat_rotate(pose.rotation, point));
}

// Zero stays zero.
Vec3 vec3_normalize(Vec3 v);

// Turns by `second` first, then by `first`.
Quat quat_multiply(Quat first, Quat second);
// Leaves a rotation that is already of unit length to within rounding as it is.
Quat quat_normalize(Quat q);
Quat quat_from_axis_angle(Vec3 unit_axis, float radians);
// Roll about X, then pitch about Y, then yaw about Z, all fixed axes, as in URDF.
Quat quat_from_euler(double roll, double pitch, double yaw);
// The shortest turn that takes one unit vector to the other.
Quat quat_between(Vec3 from, Vec3 to);
// Along the shorter arc.
Quat quat_slerp(Quat from, Quat to, float fraction);
// The angle between two rotations, in 0..pi.
float quat_angle_between(Quat a, Quat b);

// The pose of `child`, which is given in the frame of `parent`.
Pose pose_compose(Pose parent, Pose child);
Pose pose_invert(Pose pose);
