#include "sim/assets/model_transform.h"

bool model_placement_read_scale(JsonReader *reader, const Field *field, json_t *object, void *target) {
    Vec3 scale = {0};
    bool is_list = json_is_array(json_object_get(object, field->key));
    Field numbers = {
        .key = field->key, .type = is_list ? FIELD_FLOATS : FIELD_FLOAT, .count = is_list ? 3 : 0};
    if (!json_read_field(reader, &numbers, object, &scale)) {
        return false;
    }
    if (!is_list) {
        scale.y = scale.z = scale.x;
    }
    if (scale.x == 0 || scale.y == 0 || scale.z == 0) {
        return json_fail(reader, object, field->key, "a scale of 0 leaves nothing");
    }
    *(Vec3 *)target = scale;
    return true;
}

bool model_placement_read_up(JsonReader *reader, const Field *field, json_t *object, void *target) {
    static const char *const axes[] = {"y", "z", NULL};
    int index = 0;
    Field choice = {.key = field->key, .type = FIELD_ENUM, .choices = axes};
    if (!json_read_field(reader, &choice, object, &index)) {
        return false;
    }
    *(UpAxis *)target = index == 0 ? UP_Y : UP_Z;
    return true;
}

ModelTransform model_transform(const Model *model, ModelPlacement placement) {
    Vec3 scale = vec3_is_zero(placement.scale) ? vec3_make(1, 1, 1) : placement.scale;
    ModelTransform transform = {.scale = scale, .rotation = quat_identity()};
    transform.mirrors = ((scale.x < 0) != (scale.y < 0)) != (scale.z < 0);
    transform.y_up = (placement.up == UP_UNSTATED ? model->up : placement.up) == UP_Y;
    if (transform.y_up) {
        transform.scale = vec3_make(scale.x, scale.z, scale.y);
        transform.rotation = (Quat){(float)M_SQRT1_2, 0, 0, (float)M_SQRT1_2};
    }
    return transform;
}

Vec3 model_transform_point(const ModelTransform *transform, Vec3 point) {
    Vec3 scaled = vec3_multiply(point, transform->scale);
    return transform->y_up ? vec3_make(scaled.x, -scaled.z, scaled.y) : scaled;
}

Bounds model_transform_bounds(const ModelTransform *transform, Bounds bounds) {
    Bounds placed = bounds_add_point(bounds_empty(), model_transform_point(transform, bounds.min));
    return bounds_add_point(placed, model_transform_point(transform, bounds.max));
}
