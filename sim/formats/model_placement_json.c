#include "sim/formats/model_placement_json.h"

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
