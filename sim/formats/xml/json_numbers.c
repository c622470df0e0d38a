#include "sim/formats/xml/json_numbers.h"

#include <float.h>

#include "base/memory.h"

json_t *json_rounded(double value) {
    return json_of_float((float)CLAMP(value, -FLT_MAX, FLT_MAX));
}

json_t *json_rounded_list(const double *values, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(array, json_rounded(values[i]));
    }
    return array;
}

json_t *json_float_list(const float *values, int count) {
    json_t *array = json_array();
    for (int i = 0; i < count; i++) {
        json_array_append_new(array, json_rounded(values[i]));
    }
    return array;
}

void json_put_number(json_t *object, const char *key, double value) {
    json_object_set_new(object, key, json_rounded(value));
}

void json_put_nonzero(json_t *object, const char *key, double value) {
    if (value != 0) {
        json_put_number(object, key, value);
    }
}

void json_put_vector(json_t *object, const char *key, Vec3 vector) {
    json_object_set_new(object, key, json_float_list(&vector.x, 3));
}

void json_put_text(json_t *object, const char *key, const char *text) {
    json_object_set_new(object, key, text ? json_string(text) : json_null());
}

void json_put_pose(json_t *object, Pose pose) {
    if (!vec3_is_zero(pose.position)) {
        json_put_vector(object, "position", pose.position);
    }
    if (!vec3_is_zero(vec3_make(pose.rotation.x, pose.rotation.y, pose.rotation.z))) {
        json_object_set_new(object, "rotation", json_float_list(&pose.rotation.x, 4));
    }
}

void json_put_item(json_t *object, const char *key, json_t *item) {
    if (!json_has(object, key)) {
        json_object_set_new(object, key, json_array());
    }
    json_array_append_new(json_object_get(object, key), item);
}
