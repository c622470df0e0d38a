#include "sim/formats/json_fields.h"

void json_set_floats(json_t *object, const char *key, const float *values, size_t count) {
    json_object_set_new(object, key, json_of_floats(values, count));
}

void json_set_pose(json_t *object, Pose pose) {
    json_set_floats(object, "position", &pose.position.x, 3);
    json_set_floats(object, "rotation", &pose.rotation.x, 4);
}

void json_set_plain_fields(json_t *object, const Field *fields, const void *values, const void *defaults) {
    for (const Field *field = fields; field && field->key; field++) {
        if (field->type != FIELD_BOOL && field->type != FIELD_FLOAT && field->type != FIELD_FLOATS) {
            continue;
        }
        const void *value = (const char *)values + field->offset;
        size_t count = (size_t)MAX(field->count, 1);
        size_t size = field->type == FIELD_BOOL ? sizeof(bool) : count * sizeof(float);
        if (defaults && memcmp(value, (const char *)defaults + field->offset, size) == 0) {
            continue;
        }
        if (field->type == FIELD_BOOL) {
            json_object_set_new(object, field->key, json_boolean(*(const bool *)value));
        } else if (field->type == FIELD_FLOAT) {
            json_object_set_new(object, field->key, json_of_float(*(const float *)value));
        } else {
            json_set_floats(object, field->key, value, count);
        }
    }
}

json_t *json_of_strings(List strings) {
    json_t *array = json_array();
    for (size_t i = 0; i < strings.count; i++) {
        json_array_append_new(array, json_string(((const char *const *)strings.items)[i]));
    }
    return array;
}
