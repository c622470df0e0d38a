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

// Applies `child` first.
static inline Affine affine_compose(const Affine *parent, const Affine *child) {
    return (Affine){{affine_direction(parent, child->axes[0]), affine_direction(parent, child->axes[1]),
                     affine_direction(parent, child->axes[2])},
                    affine_point(parent, child->origin)};
}

// Applies `pose` first.
static inline Affine affine_move(const Affine *parent, Pose pose) {
    Affine child = affine_from_pose(pose);
    return affine_compose(parent, &child);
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

static inline Affine affine_identity(void) {
    return affine_from_pose(pose_identity());
}

// Not finite if it flattens space.
Affine affine_invert(const Affine *affine);
// What turns normals: the inverse transpose, up to a positive factor.
Affine affine_for_normals(const Affine *affine);
// Its position and rotation, without its scale, shear or mirroring. The X axis keeps its line.
Pose affine_pose(const Affine *affine);
