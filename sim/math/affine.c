#include "sim/math/affine.h"

#include "base/memory.h"

Affine affine_invert(const Affine *affine) {
    Affine linear = {.axes = {affine->axes[0], affine->axes[1], affine->axes[2]}};
    Affine unit = affine_identity();
    Affine inverse = {.origin = affine_unplace(affine, vec3_make(0, 0, 0))};
    for (int axis = 0; axis < 3; axis++) {
        inverse.axes[axis] = affine_unplace(&linear, unit.axes[axis]);
    }
    return inverse;
}

Affine affine_for_normals(const Affine *affine) {
    const Vec3 *axes = affine->axes;
    float size = MAX(vec3_length(axes[0]), MAX(vec3_length(axes[1]), vec3_length(axes[2])));
    float factor = (affine_mirrors(affine) ? -1.0f : 1.0f) / (size * size);
    return (Affine){.axes = {vec3_scale(vec3_cross(axes[1], axes[2]), factor),
                             vec3_scale(vec3_cross(axes[2], axes[0]), factor),
                             vec3_scale(vec3_cross(axes[0], axes[1]), factor)}};
}

// Each row is the quaternion times four times one of its own parts. The longest has the least rounding
// (Shepperd, "Quaternion from rotation matrix", 1978).
static Quat quat_of_axes(Vec3 x, Vec3 y, Vec3 z) {
    Quat rows[4] = {{1 + x.x - y.y - z.z, x.y + y.x, x.z + z.x, y.z - z.y},
                    {x.y + y.x, 1 - x.x + y.y - z.z, y.z + z.y, z.x - x.z},
                    {x.z + z.x, y.z + z.y, 1 - x.x - y.y + z.z, x.y - y.x},
                    {y.z - z.y, z.x - x.z, x.y - y.x, 1 + x.x + y.y + z.z}};
    float diagonal[4] = {rows[0].x, rows[1].y, rows[2].z, rows[3].w};
    int best = 3;
    for (int i = 0; i < 3; i++) {
        best = diagonal[i] > diagonal[best] ? i : best;
    }
    return quat_normalize(rows[best]);
}

Pose affine_pose(const Affine *affine) {
    Vec3 x = vec3_scale(vec3_normalize(affine->axes[0]), affine_mirrors(affine) ? -1 : 1);
    Vec3 z = vec3_normalize(vec3_cross(x, vec3_normalize(affine->axes[1])));
    bool has_rotation = vec3_is_finite(z) && !vec3_is_zero(z);
    return (Pose){affine->origin, has_rotation ? quat_of_axes(x, vec3_cross(z, x), z) : quat_identity()};
}
