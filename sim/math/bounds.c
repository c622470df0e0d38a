#include "sim/math/bounds.h"

#include "base/memory.h"

Bounds bounds_empty(void) {
    return (Bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
}

bool bounds_is_empty(Bounds bounds) {
    return bounds.min.x > bounds.max.x;
}

Bounds bounds_add_point(Bounds bounds, Vec3 point) {
    return bounds_union(bounds, (Bounds){point, point});
}

Bounds bounds_union(Bounds a, Bounds b) {
    return (Bounds){{MIN(a.min.x, b.min.x), MIN(a.min.y, b.min.y), MIN(a.min.z, b.min.z)},
                    {MAX(a.max.x, b.max.x), MAX(a.max.y, b.max.y), MAX(a.max.z, b.max.z)}};
}

Bounds bounds_grow(Bounds bounds, float margin) {
    Vec3 all_round = {margin, margin, margin};
    return (Bounds){vec3_sub(bounds.min, all_round), vec3_add(bounds.max, all_round)};
}

bool bounds_overlap(Bounds a, Bounds b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y &&
           a.min.z <= b.max.z && b.min.z <= a.max.z;
}

Vec3 bounds_nearest(Bounds bounds, Vec3 point) {
    return vec3_make(CLAMP(point.x, bounds.min.x, bounds.max.x), CLAMP(point.y, bounds.min.y, bounds.max.y),
                     CLAMP(point.z, bounds.min.z, bounds.max.z));
}

Bounds bounds_transform(Bounds bounds, Pose pose) {
    Bounds moved = bounds_empty();
    for (int corner = 0; corner < 8 && !bounds_is_empty(bounds); corner++) {
        moved = bounds_add_point(moved, pose_apply(pose, bounds_corner(bounds, corner)));
    }
    return moved;
}
