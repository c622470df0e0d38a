#include "sim/assets/model_transform.h"

#include "sim/math/bounds.h"

ModelTransform model_transform(const Model *model, ModelPlacement placement) {
    Vec3 scale = vec3_is_zero(placement.scale) ? vec3_make(1, 1, 1) : placement.scale;
    ModelTransform transform = {.scale = scale, .rotation = quat_identity()};
    transform.mirrors = ((scale.x < 0) != (scale.y < 0)) != (scale.z < 0);
    UpAxis up = placement.up == UP_UNSTATED ? model->up : placement.up;
    transform.y_up = up == UP_Y || up == UP_X;
    transform.turns_back = model->up == UP_X && up == UP_Z;
    if (transform.y_up) {
        transform.scale = vec3_make(scale.x, scale.z, scale.y);
        transform.rotation = (Quat){(float)M_SQRT1_2, 0, 0, (float)M_SQRT1_2};
    } else if (transform.turns_back) {
        transform.scale = vec3_make(scale.y, scale.x, scale.z);
        transform.rotation = (Quat){0, 0, -(float)M_SQRT1_2, (float)M_SQRT1_2};
    }
    return transform;
}

Vec3 model_transform_point(const ModelTransform *transform, Vec3 point) {
    Vec3 scaled = vec3_multiply(point, transform->scale);
    if (transform->turns_back) {
        return vec3_make(scaled.y, -scaled.x, scaled.z);
    }
    return transform->y_up ? vec3_make(scaled.x, -scaled.z, scaled.y) : scaled;
}

Bounds model_transform_bounds(const ModelTransform *transform, Bounds bounds) {
    Bounds placed = bounds_add_point(bounds_empty(), model_transform_point(transform, bounds.min));
    return bounds_add_point(placed, model_transform_point(transform, bounds.max));
}
