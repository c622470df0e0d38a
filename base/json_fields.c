// The half of json_reader.h that reads one member by its field's type.
#include "base/json_reader.h"
#include "base/memory_reserve.h"

#include <float.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "base/text.h"

static bool fail_type(JsonReader *reader, const Field *field, json_t *object, const char *expected) {
    const json_t *value = json_object_get(object, field->key);
    return json_fail(reader, object, field->key, "expected %s, not %s", expected, json_type_name(value));
}

static bool check_range(JsonReader *reader, const Field *field, json_t *object, double value) {
    Range range = field->range;
    if (range.low == 0 && range.high == 0) {
        return true;
    }
    NumberText given = text_from_double(value);
    if (value < range.low || (range.excludes_low && (float)value == (float)range.low)) {
        return json_fail(reader, object, field->key, "must be %s %s, not %s",
                         range.excludes_low ? "more than" : "at least", text_from_double(range.low).text,
                         given.text);
    }
    return value <= range.high || json_fail(reader, object, field->key, "must be at most %s, not %s",
                                            text_from_double(range.high).text, given.text);
}

static bool read_integer(JsonReader *reader, const Field *field, json_t *object, int64_t *target) {
    const json_t *value = json_object_get(object, field->key);
    if (!json_is_number(value)) {
        return fail_type(reader, field, object, "a whole number");
    }
    // Many programs write 60 as 60.0.
    double number = json_number_value(value);
    if (json_is_real(value) && number != floor(number)) {
        return json_fail(reader, object, field->key, "expected a whole number, not %s",
                         text_from_double(number).text);
    }
    if (!check_range(reader, field, object, number)) {
        return false;
    }
    bool too_large =
        field->type == FIELD_INT ? fabs(number) > INT_MAX : json_is_real(value) && fabs(number) >= 0x1p63;
    if (too_large) {
        return json_fail(reader, object, field->key, "%s is too large", text_from_double(number).text);
    }
    *target = json_is_integer(value) ? json_integer_value(value) : (int64_t)number;
    return true;
}

static bool read_int(JsonReader *reader, const Field *field, json_t *object, int *target) {
    int64_t wide = 0;
    if (!read_integer(reader, field, object, &wide)) {
        return false;
    }
    *target = (int)wide;
    return true;
}

static bool read_number(JsonReader *reader, const Field *field, json_t *object, const json_t *value,
                        float *target) {
    if (!json_is_number(value)) {
        return json_fail(reader, object, field->key, "expected a number, not %s", json_type_name(value));
    }
    double number = json_number_value(value);
    if (!isfinite((float)number)) {
        return json_fail(reader, object, field->key, "%s is too large for a 32-bit float",
                         text_from_double(number).text);
    }
    *target = (float)number;
    return check_range(reader, field, object, number);
}

static bool read_numbers(JsonReader *reader, const Field *field, json_t *object, float *target) {
    const json_t *list = json_object_get(object, field->key);
    if (!json_is_array(list)) {
        return json_fail(reader, object, field->key, "expected a list of %d numbers, not %s", field->count,
                         json_type_name(list));
    }
    if (json_array_size(list) != (size_t)field->count) {
        return json_fail(reader, object, field->key, "expected %d numbers, not %zu", field->count,
                         json_array_size(list));
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!read_number(reader, field, object, json_array_get(list, i), &target[i])) {
            return false;
        }
    }
    return true;
}

static bool parse_hex_color(const char *text, float *rgba) {
    size_t digits = text[0] == '#' ? strspn(text + 1, "0123456789abcdefABCDEF") : 0;
    if ((digits != 3 && digits != 6 && digits != 8) || text[digits + 1] != '\0') {
        return false;
    }
    size_t width = digits == 3 ? 1 : 2;
    for (size_t i = 0; i < digits / width; i++) {
        char pair[] = {text[1 + i * width], text[(i + 1) * width], '\0'};
        rgba[i] = (float)strtol(pair, NULL, 16) / 255;
    }
    return true;
}

static bool read_color(JsonReader *reader, const Field *field, json_t *object, float *rgba) {
    const json_t *value = json_object_get(object, field->key);
    size_t count = json_array_size(value);
    rgba[3] = 1;
    if (count == 3 || count == 4) {
        Field channels = {field->key, .count = (int)count, .range = BETWEEN(0, 1)};
        return read_numbers(reader, &channels, object, rgba);
    }
    return (json_is_string(value) && parse_hex_color(json_string_value(value), rgba)) ||
           json_fail(reader, object, field->key,
                     "expected a colour: [r, g, b] or [r, g, b, a] in 0..1, or \"#rrggbb\"");
}

static bool fail_unknown_item(JsonReader *reader, const Field *field, json_t *object, const char *item) {
    size_t count = 0;
    while (field->choices[count]) {
        count++;
    }
    Buffer known = {0};
    text_append_list(&known, field->choices, count, "and");
    json_fail(reader, object, field->key, "\"%s\" is not one of %s", item, buffer_text(&known));
    buffer_free(&known);
    return false;
}

static bool read_strings(JsonReader *reader, const Field *field, json_t *object, List *target) {
    const json_t *list = json_object_get(object, field->key);
    if (!json_is_array(list)) {
        return fail_type(reader, field, object, "a list of strings");
    }
    const char **strings = arena_allocate(reader->arena, json_array_size(list), sizeof *strings);
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (!json_is_string(item)) {
            return json_fail(reader, object, field->key, "expected only strings, but item %zu is %s", i,
                             json_type_name(item));
        }
        if (field->choices && !text_is_one_of(json_string_value(item), field->choices)) {
            return fail_unknown_item(reader, field, object, json_string_value(item));
        }
        strings[i] = arena_copy_text(reader->arena, json_string_value(item));
    }
    *target = (List){(void *)strings, json_array_size(list)};
    return true;
}

bool json_fail_choice(JsonReader *reader, json_t *object, const char *key, const char *const *choices) {
    const json_t *value = json_object_get(object, key);
    Suggestion suggestion = {.word = json_is_string(value) ? json_string_value(value) : ""};
    Buffer known = {0};
    for (size_t i = 0; choices[i]; i++) {
        buffer_printf(&known, "%s%s", i == 0 ? "" : ", ", choices[i]);
        suggestion_offer(&suggestion, choices[i]);
    }
    if (!value) {
        json_fail(reader, object, NULL, "\"%s\" is missing; it is one of: %s", key, buffer_text(&known));
    } else if (!json_is_string(value)) {
        json_fail(reader, object, key, "expected a string, not %s; it is one of: %s", json_type_name(value),
                  buffer_text(&known));
    } else if (suggestion_is_close(&suggestion)) {
        json_fail(reader, object, key, "unknown %s \"%s\"; did you mean \"%s\"?", key, suggestion.word,
                  suggestion.best);
    } else {
        json_fail(reader, object, key, "unknown %s \"%s\"; it is one of: %s", key, suggestion.word,
                  buffer_text(&known));
    }
    buffer_free(&known);
    return false;
}

static bool read_enum(JsonReader *reader, const Field *field, json_t *object, int *target) {
    const char *text = json_string_value(json_object_get(object, field->key));
    for (int i = 0; field->choices[i]; i++) {
        if (text_equal(field->choices[i], text)) {
            *target = i;
            return true;
        }
    }
    return json_fail_choice(reader, object, field->key, field->choices);
}

bool json_expect_objects(JsonReader *reader, json_t *object, const char *key) {
    const json_t *list = json_object_get(object, key);
    if (!json_is_array(list)) {
        return json_fail(reader, object, key, "expected a list, not %s", json_type_name(list));
    }
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        if (!json_is_object(item)) {
            return json_fail(reader, object, key, "expected only objects, but item %zu is %s", i,
                             json_type_name(item));
        }
    }
    return true;
}

static bool read_list(JsonReader *reader, const Field *field, json_t *object, List *target) {
    if (!json_expect_objects(reader, object, field->key)) {
        return false;
    }
    const json_t *list = json_object_get(object, field->key);
    if (!memory_check_large(json_array_size(list) * field->schema->size, reader->error)) {
        return false;
    }
    char *items = arena_allocate(reader->arena, json_array_size(list), field->schema->size);
    for (size_t i = 0; i < json_array_size(list); i++) {
        if (!json_read(reader, field->schema, json_array_get(list, i), items + i * field->schema->size)) {
            return false;
        }
    }
    *target = (List){items, json_array_size(list)};
    return true;
}

bool json_read_field(JsonReader *reader, const Field *field, json_t *object, void *target) {
    json_t *value = json_object_get(object, field->key);
    switch (field->type) {
    case FIELD_BOOL:
        *(bool *)target = json_is_true(value);
        return json_is_boolean(value) || fail_type(reader, field, object, "true or false");
    case FIELD_INT:
        return read_int(reader, field, object, target);
    case FIELD_INT64:
        return read_integer(reader, field, object, target);
    case FIELD_FLOAT:
        return read_number(reader, field, object, value, target);
    case FIELD_FLOATS:
        return read_numbers(reader, field, object, target);
    case FIELD_COLOR:
        return read_color(reader, field, object, target);
    case FIELD_STRING:
        if (!json_is_string(value)) {
            return fail_type(reader, field, object, "a string");
        }
        *(const char **)target = arena_copy_text(reader->arena, json_string_value(value));
        return true;
    case FIELD_STRINGS:
        return read_strings(reader, field, object, target);
    case FIELD_ENUM:
        return read_enum(reader, field, object, target);
    case FIELD_OBJECT:
        if (!json_is_object(value)) {
            return fail_type(reader, field, object, "an object");
        }
        return json_read(reader, field->schema, value, target);
    case FIELD_LIST:
        return read_list(reader, field, object, target);
    case FIELD_TREE:
        *(json_t **)target = json_keep(reader->arena, value);
        return true;
    case FIELD_LATER:
        return true;
    case FIELD_CUSTOM:
        return field->read(reader, field, object, target);
    }
    return fail_type(reader, field, object, "nothing");
}
