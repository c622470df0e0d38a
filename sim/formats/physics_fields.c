#include "sim/formats/physics_fields.h"

bool range_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const json_t *pair = json_object_get(object, field->key);
    const json_t *low = json_array_get(pair, 0);
    const json_t *high = json_array_get(pair, 1);
    JointLimits *limits = target;
    *limits = (JointLimits){1, -1};
    if (json_is_null(pair)) {
        return true;
    }
    if (json_array_size(pair) != 2 || !json_is_number(low) || !json_is_number(high)) {
        return json_fail(reader, object, field->key, "expected two numbers, [low, high], or null for none");
    }
    limits->low = (float)CLAMP(json_number_value(low), -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE);
    limits->high = (float)CLAMP(json_number_value(high), -SCENE_MAX_MAGNITUDE, SCENE_MAX_MAGNITUDE);
    return limits->low <= limits->high ||
           json_fail(reader, object, field->key, "the low limit is above the high one");
}

json_t *limits_to_json(JointLimits limits) {
    return limits.low <= limits.high ? json_of_floats(&limits.low, 2) : json_null();
}

bool padded_numbers_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const json_t *value = json_object_get(object, field->key);
    size_t count = json_array_size(value);
    if (json_is_array(value) && (count == 0 || count > (size_t)field->count)) {
        return json_fail(reader, object, field->key, "expected a number, or a list of 1 to %d", field->count);
    }
    memset(target, 0, (size_t)field->count * sizeof(float));
    Field plain = {field->key, count > 0 ? FIELD_FLOATS : FIELD_FLOAT, .count = (int)count,
                   .range = BETWEEN(-LARGEST_STRENGTH, LARGEST_STRENGTH)};
    return json_read_field(reader, &plain, object, target);
}

bool optional_name_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    return json_is_null(json_object_get(object, field->key)) ||
           scene_read_name(reader, field, object, target);
}

bool float_list_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    const json_t *value = json_object_get(object, field->key);
    if (!json_is_array(value)) {
        return json_fail(reader, object, field->key, "expected a list of numbers, not %s",
                         json_type_name(value));
    }
    List *list = target;
    *list =
        (List){arena_allocate(reader->arena, json_array_size(value), sizeof(float)), json_array_size(value)};
    return list->count == 0 ||
           json_read_field(reader, &(Field){field->key, FIELD_FLOATS, .count = (int)list->count}, object,
                           list->items);
}

bool raw_direction_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    return scene_read_direction(reader, field, object, target) &&
           json_read_field(reader, &(Field){field->key, FIELD_FLOATS, .count = 3}, object, target);
}

bool softness_finish(JsonReader *reader, json_t *object, void *target) {
    Softness *softness = target;
    Softness usual = softness_default_response();
    if (json_has(object, "solimp") && !json_has(object, "solref")) {
        memcpy(softness->reference, usual.reference, sizeof usual.reference);
    } else if (json_has(object, "solref") && !json_has(object, "solimp")) {
        memcpy(softness->impedance, usual.impedance, sizeof usual.impedance);
    }
    return softness_check(softness, reader->error) || json_blame(reader, object, NULL);
}

static const Field softness_fields[] = {SOFTNESS_FIELDS(0), {0}};

const Schema softness_schema = {"softness", softness_fields, sizeof(Softness), .finish = softness_finish,
                                .help = "How far it gives way"};

unsigned json_given_keys(const json_t *object, const Field *fields, size_t count) {
    unsigned keys = 0;
    for (size_t i = 0; i < count; i++) {
        keys |= (unsigned)json_has(object, fields[i].key) << i;
    }
    return keys;
}

const char *name_without_prefix(const char *name, const char *prefix) {
    return prefix && text_starts_with(name, prefix) ? name + strlen(prefix) : name;
}

static json_t *custom_to_json(const Field *field, const void *value, const char *prefix) {
    if (field->read == scene_read_name || field->read == optional_name_read_field) {
        const char *name = *(const char *const *)value;
        return name ? json_string(name_without_prefix(name, prefix)) : NULL;
    }
    if (field->read == range_read_field) {
        return limits_to_json(*(const JointLimits *)value);
    }
    if (field->read == float_list_read_field) {
        return json_of_floats(((const List *)value)->items, ((const List *)value)->count);
    }
    size_t count = field->read == scene_read_rotation ? 4 : field->read == raw_direction_read_field ? 3 : 0;
    for (size_t i = 0; field->read == padded_numbers_read_field && i < (size_t)field->count; i++) {
        count =
            i == 0 || ((const float *)value)[i] != 0 || signbit(((const float *)value)[i]) ? i + 1 : count;
    }
    return count > 0 ? json_of_floats(value, count) : NULL;
}

json_t *field_to_json(const Field *field, const void *values, const char *prefix) {
    const void *value = (const char *)values + field->offset;
    switch (field->type) {
    case FIELD_BOOL:
        return json_boolean(*(const bool *)value);
    case FIELD_INT:
        return json_integer(*(const int *)value);
    case FIELD_INT64:
        return json_integer(*(const int64_t *)value);
    case FIELD_FLOAT:
        return json_of_float(*(const float *)value);
    case FIELD_FLOATS:
        return json_of_floats(value, (size_t)field->count);
    case FIELD_STRING:
        return json_string(*(const char *const *)value);
    case FIELD_ENUM:
        return json_string(field->choices[*(const int *)value]);
    case FIELD_OBJECT:
        return struct_to_json(field->schema, value, prefix);
    case FIELD_LIST:
        return structs_to_json(field->schema, *(const List *)value, prefix);
    case FIELD_CUSTOM:
        return custom_to_json(field, value, prefix);
    default:
        return NULL;
    }
}

void json_set_fields(json_t *object, const Field *fields, const void *values, const void *defaults,
                     const char *prefix) {
    for (const Field *field = fields; field && field->key; field++) {
        json_t *value = field_to_json(field, values, prefix);
        json_t *usual = value && !field->required ? field_to_json(field, defaults, prefix) : NULL;
        if (value && !json_equal(value, usual)) {
            json_object_set(object, field->key, value);
        }
        json_decref(value);
        json_decref(usual);
    }
}

json_t *struct_to_json(const Schema *schema, const void *values, const char *prefix) {
    void *zeros = memory_zeroed(1, schema->size);
    const void *defaults = schema->defaults ? schema->defaults : zeros;
    json_t *object = json_object();
    json_set_fields(object, schema->fields, values, defaults, prefix);
    if (schema->variants) {
        const Schema *variant = schema->variants[*(const int *)((const char *)values + schema->tag_offset)];
        json_object_set_new(object, schema->tag_key, json_string(variant->tag));
        json_set_fields(object, variant->fields, values, defaults, prefix);
    }
    free(zeros);
    return object;
}

json_t *structs_to_json(const Schema *schema, List list, const char *prefix) {
    json_t *array = json_array();
    for (size_t i = 0; i < list.count; i++) {
        json_array_append_new(array,
                              struct_to_json(schema, (const char *)list.items + i * schema->size, prefix));
    }
    return array;
}
