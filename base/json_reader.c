#include "base/json_reader.h"

#include <string.h>

#include "base/memory_reserve.h"
#include "base/text.h"

static bool locate(const JsonReader *reader, const json_t *node, const char *key, Buffer *place) {
    for (size_t i = 0; i < reader->documents.count; i++) {
        if (json_document_locate(reader->documents.items[i], node, key, place)) {
            return true;
        }
    }
    return false;
}

void json_place(const JsonReader *reader, const json_t *node, const char *key, Buffer *place) {
    if (locate(reader, node, key, place)) {
        return;
    }
    // An object that was merged from others is in no document, but its members still are.
    if (key && locate(reader, json_object_get(node, key), NULL, place)) {
        return;
    }
    const char *other_key;
    json_t *member;
    json_object_foreach((json_t *)node, other_key, member) {
        Buffer near = {0};
        bool found = locate(reader, member, NULL, &near);
        if (found) {
            // That is the member's place: cut its key to get the object's.
            buffer_append(place, near.data, near.size - MIN(near.size, strlen(other_key) + 1));
        }
        buffer_free(&near);
        if (found) {
            break;
        }
    }
    if (key) {
        bool follows_path = place->size > 0 && place->data[place->size - 1] != ':';
        buffer_printf(place, "%s%s", follows_path ? "." : (place->size > 0 ? " " : ""), key);
    }
}

bool json_blame(JsonReader *reader, const json_t *node, const char *key) {
    Buffer place = {0};
    json_place(reader, node, key, &place);
    if (place.size > 0) {
        error_prefix(reader->error, "%s", place.data);
    }
    buffer_free(&place);
    return false;
}

bool json_fail(JsonReader *reader, const json_t *node, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_vset(reader->error, ERROR_INVALID, format, arguments);
    va_end(arguments);
    return json_blame(reader, node, key);
}

const char *json_type_name(const json_t *node) {
    if (json_is_object(node)) {
        return "an object";
    }
    if (json_is_array(node)) {
        return "a list";
    }
    if (json_is_string(node)) {
        return "a string";
    }
    if (json_is_number(node)) {
        return "a number";
    }
    return json_is_boolean(node) ? "a boolean" : "null";
}

const Field *schema_find_field(const Schema *schema, const char *key) {
    for (const Field *field = schema->fields; field && field->key; field++) {
        if (field->key[0] == key[0] && strcmp(field->key, key) == 0) {
            return field;
        }
    }
    return NULL;
}

bool schema_knows_key(const Schema *schema, const char *key) {
    if (schema_find_field(schema, key) || text_equal(schema->tag_key, key)) {
        return true;
    }
    for (const Schema *const *other = schema->also; other && *other; other++) {
        if (schema_knows_key(*other, key)) {
            return true;
        }
    }
    return false;
}

bool schema_each_field(const Schema *schema, bool (*visit)(const Field *field, void *context),
                       void *context) {
    for (const Field *field = schema ? schema->fields : NULL; field && field->key; field++) {
        if (!visit(field, context)) {
            return false;
        }
    }
    for (const Schema *const *other = schema ? schema->also : NULL; other && *other; other++) {
        if (!schema_each_field(*other, visit, context)) {
            return false;
        }
    }
    return true;
}

json_t *schema_pick(const Schema *schema, json_t *object) {
    json_t *picked = json_object();
    for (const Field *field = schema->fields; field->key; field++) {
        json_t *value = json_object_get(object, field->key);
        if (value) {
            json_object_set(picked, field->key, value);
        }
    }
    return picked;
}

static void offer_keys(const Schema *schema, Suggestion *suggestion) {
    for (const Field *field = schema->fields; field && field->key; field++) {
        suggestion_offer(suggestion, field->key);
    }
    if (schema->tag_key) {
        suggestion_offer(suggestion, schema->tag_key);
    }
    for (const Schema *const *other = schema->also; other && *other; other++) {
        offer_keys(*other, suggestion);
    }
}

static bool check_keys(JsonReader *reader, const Schema *schema, const Schema *variant, json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (schema_knows_key(schema, key) || (variant && schema_knows_key(variant, key))) {
            continue;
        }
        Suggestion suggestion = {.word = key};
        if (variant) {
            offer_keys(variant, &suggestion);
        }
        offer_keys(schema, &suggestion);
        if (!suggestion.best) {
            return json_fail(reader, object, key, "unknown key \"%s\"; this takes none", key);
        }
        bool close = suggestion_is_close(&suggestion);
        return json_fail(reader, object, key, "unknown key \"%s\"; %s \"%s\"%s", key,
                         close ? "did you mean" : "the nearest known key is", suggestion.best,
                         close ? "?" : "");
    }
    return true;
}

static bool expect_object(JsonReader *reader, const Schema *schema, json_t *object) {
    return json_is_object(object) || json_fail(reader, object, NULL, "expected an object for the %s, not %s",
                                               schema->name, json_type_name(object));
}

int json_read_variant(JsonReader *reader, const Schema *schema, json_t *object) {
    if (!expect_object(reader, schema, object)) {
        return -1;
    }
    const char *tag = json_string_value(json_object_get(object, schema->tag_key));
    int count = 0;
    for (; schema->variants[count]; count++) {
        if (text_equal(schema->variants[count]->tag, tag)) {
            return count;
        }
    }
    const char **tags = NEW_ARRAY(const char *, (size_t)count + 1);
    for (int i = 0; i < count; i++) {
        tags[i] = schema->variants[i]->tag;
    }
    json_fail_choice(reader, object, schema->tag_key, tags);
    free((void *)tags);
    return -1;
}

static bool read_fields(JsonReader *reader, const Schema *schema, json_t *object, char *target, bool whole) {
    for (const Field *field = schema->fields; field && field->key; field++) {
        if (json_object_get(object, field->key)) {
            if (!json_read_field(reader, field, object, target + field->offset)) {
                return false;
            }
        } else if (field->required && whole) {
            return json_fail(reader, object, NULL, "\"%s\" is missing; this %s needs it", field->key,
                             schema->tag ? schema->tag : schema->name);
        }
    }
    return true;
}

static void set_defaults(const Schema *schema, const Schema *variant, void *target) {
    memset(target, 0, MAX(schema->size, variant ? variant->size : 0));
    if (schema->defaults) {
        memcpy(target, schema->defaults, schema->size);
    }
    if (variant && variant->defaults) {
        memcpy(target, variant->defaults, variant->size ? variant->size : schema->size);
    }
}

static bool read_object(JsonReader *reader, const Schema *schema, json_t *object, void *target,
                        bool checks_keys) {
    enum {
        OBJECTS_BETWEEN_CHECKS = 256
    };
    if (!expect_object(reader, schema, object) ||
        (++reader->objects_read % OBJECTS_BETWEEN_CHECKS == 0 && !memory_check(reader->error))) {
        return false;
    }
    int variant_index = schema->variants ? json_read_variant(reader, schema, object) : 0;
    if (variant_index < 0) {
        return false;
    }
    const Schema *variant = schema->variants ? schema->variants[variant_index] : NULL;
    if (checks_keys && !check_keys(reader, schema, variant, object)) {
        return false;
    }
    set_defaults(schema, variant, target);
    if (!read_fields(reader, schema, object, target, true)) {
        return false;
    }
    if (variant) {
        if (schema->tag_offset != NO_TAG_OFFSET) {
            memcpy((char *)target + schema->tag_offset, &variant_index, sizeof variant_index);
        }
        if (!read_fields(reader, variant, object, target, true) ||
            (variant->finish && !variant->finish(reader, object, target))) {
            return false;
        }
    }
    return !schema->finish || schema->finish(reader, object, target);
}

bool json_read(JsonReader *reader, const Schema *schema, json_t *object, void *target) {
    return read_object(reader, schema, object, target, true);
}

bool json_read_fields(JsonReader *reader, const Schema *schema, json_t *object, void *target) {
    return read_fields(reader, schema, object, target, false);
}

bool json_read_part(JsonReader *reader, const Schema *schema, json_t *object, void *target) {
    return read_object(reader, schema, object, target, false);
}

// The arena is filled aside, since the schema's defaults overwrite all of `target`.
static bool read_owned(JsonReader *reader, const Schema *schema, json_t *object, void *target, Arena *arena,
                       bool checks_keys) {
    Arena own_arena = {0};
    Arena *outer_arena = reader->arena;
    reader->arena = &own_arena;
    bool ok = read_object(reader, schema, object, target, checks_keys);
    reader->arena = outer_arena;
    *arena = own_arena;
    return ok;
}

bool json_read_owned(JsonReader *reader, const Schema *schema, json_t *object, void *target, Arena *arena) {
    return read_owned(reader, schema, object, target, arena, true);
}

bool json_read_part_owned(JsonReader *reader, const Schema *schema, json_t *object, void *target,
                          Arena *arena) {
    return read_owned(reader, schema, object, target, arena, false);
}
