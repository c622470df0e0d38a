#include "sim/definitions/shape.h"

static bool copy_heights(Shape *shape, Heightfield field, Error *error) {
    size_t count = field.heights ? (size_t)MAX(field.rows, 0) * (size_t)MAX(field.columns, 0) : 0;
    shape->heightfield = field;
    shape->heightfield.rows = count > 0 ? field.rows : 0;
    shape->heightfield.heights =
        list_copy(&shape->arena, (List){(void *)field.heights, count}, sizeof(float)).items;
    return require_coordinates("heights", field.heights, count, error);
}

static bool copy_children(Shape *shape, List list, Error *error) {
    shape->children = list_copy(&shape->arena, list, sizeof(ShapeChild));
    const ShapeChild *children = list.items;
    for (size_t i = 0; i < list.count; i++) {
        if (!children[i].shape) {
            return error_set(error, ERROR_INVALID, "child %zu has no shape", i);
        }
        arena_defer(&shape->arena, shape_release_any, shape_retain(children[i].shape));
        if (!require_pose("children", children[i].pose, error)) {
            return false;
        }
    }
    return true;
}

static bool check_placement(const Shape *draft, Error *error) {
    Vec3 scale = draft->placement.scale;
    if (vec3_is_zero(scale) && draft->placement.up == UP_UNSTATED) {
        return true;
    }
    if (!draft->asset) {
        return error_set(error, ERROR_INVALID, "placement: this goes with an asset");
    }
    return require_finite("scale", &scale.x, 3, error) &&
           (vec3_is_zero(scale) || (scale.x != 0 && scale.y != 0 && scale.z != 0) ||
            error_set(error, ERROR_INVALID, "a scale of 0 leaves nothing"));
}

const Shape *shape_create(const Shape *draft, Error *error) {
    Shape *shape = NEW(Shape);
    *shape = (Shape){draft->type,   draft->size,  draft->radius,   draft->height,
                     draft->points, draft->asset, draft->placement};
    if (shape->asset) {
        arena_defer(&shape->arena, asset_release_any, asset_retain(shape->asset));
    }
    if (check_placement(draft, error) &&
        require_coordinates("points", draft->points.items, 3 * draft->points.count, error) &&
        copy_heights(shape, draft->heightfield, error) && copy_children(shape, draft->children, error) &&
        shape_build(shape, &shape->arena, error)) {
        return shape;
    }
    shape_release(shape);
    return NULL;
}

bool shape_is_solid(const Shape *shape) {
    return shape && shape->collider && collider_is_solid(shape->collider);
}

const Shape *shape_retain(const Shape *shape) {
    if (shape) {
        refcount_retain(&shape->references);
    }
    return shape;
}

void shape_release(const Shape *shape) {
    if (shape && refcount_release(&shape->references)) {
        Shape *owned = (Shape *)shape;
        collider_release(owned->collider);
        arena_free(&owned->arena);
        free(owned->stored_text);
        free(owned);
    }
}

void shape_release_any(const void *shape) {
    shape_release(shape);
}
