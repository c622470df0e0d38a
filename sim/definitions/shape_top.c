#include "sim/definitions/shape.h"
#include "sim/math/bounds.h"
#include "sim/physics/query.h"

bool shape_top_along(const Shape *shape, Vec3 through, Vec3 up, Vec3 *top) {
    if (!shape->collider) {
        return false;
    }
    Bounds around = bounds_add_point(bounds_add_point(shape->bounds, through), vec3_make(0, 0, 0));
    Vec3 reach = vec3_scale(up, vec3_length(vec3_sub(around.max, around.min)) + 1);

    PhysicsWorld *world =
        physics_create(&(PhysicsSettings){.tick_seconds = 1, .substeps = 1, .iterations = 1});
    PhysicsBody body = physics_body_defaults();
    body.collider = shape->collider;
    physics_add_body(world, 1, &body, pose_identity());
    Hit hit = {0};
    bool found = physics_raycast(world, vec3_add(through, reach), vec3_sub(through, reach), NULL, &hit);
    physics_destroy(world);
    *top = hit.point;
    return found;
}
