#include "base/json_schema.h"

#include <string.h>

#include "base/text.h"

static const char standard_prefix[] = "#/$defs/";

typedef struct SchemaWriter {
    JsonWriter *json;
    const char *prefix;
    ARRAY(const Schema *) reached;
} SchemaWriter;

static void reach(SchemaWriter *writer, const Schema *schema) {
    for (size_t i = 0; i < writer->reached.count; i++) {
        if (text_equal(writer->reached.items[i]->name, schema->name)) {
            return;
        }
    }
    ARRAY_PUSH(&writer->reached, schema);
}

static void write_reference(SchemaWriter *writer, const Schema *schema) {
    char *reference = text_format("%s%s", writer->prefix, schema->name);
    jw_string(writer->json, "$ref", reference);
    free(reference);
}

static void write_number(JsonWriter *json, const char *type, Range range) {
    jw_string(json, "type", type);
    if (range.low != 0 || range.high != 0) {
        jw_double(json, range.excludes_low ? "exclusiveMinimum" : "minimum", range.low);
        if (range.high < 1e300) {
            jw_double(json, "maximum", range.high);
        }
    }
}

// Copies the members of a schema that is given as text, with its references moved to the right prefix.
static void write_given(SchemaWriter *writer, const char *text, bool is_patched) {
    Buffer moved = {0};
    for (const char *found; (found = strstr(text, standard_prefix)); text = found + strlen(standard_prefix)) {
        buffer_append(&moved, text, (size_t)(found - text));
        buffer_append_text(&moved, writer->prefix);
    }
    buffer_append_text(&moved, text);
    json_t *tree = json_loads(moved.data, 0, NULL);
    ASSERT(json_is_object(tree));
    json_t *named = json_object_get(tree, "additionalProperties");
    if (is_patched && json_is_object(named)) {
        json_object_set_new(tree, "additionalProperties",
                            json_pack("{s:[{s:s}, O]}", "anyOf", "type", "null", named));
    }
    const char *key;
    json_t *value;
    json_object_foreach(tree, key, value) {
        jw_tree(writer->json, key, value);
    }
    json_decref(tree);
    buffer_free(&moved);
}

static void write_choices(JsonWriter *json, const Field *field) {
    jw_array(json, "enum");
    for (const char *const *choice = field->choices; *choice; choice++) {
        jw_string(json, NULL, *choice);
    }
    jw_end(json);
}

static void write_array(SchemaWriter *writer, const Field *field) {
    JsonWriter *json = writer->json;
    jw_string(json, "type", "array");
    jw_object(json, "items");
    if (field->type == FIELD_FLOATS) {
        write_number(json, "number", field->range);
    } else if (field->type == FIELD_STRINGS && field->choices) {
        write_choices(json, field);
    } else if (field->type == FIELD_STRINGS) {
        jw_string(json, "type", "string");
    } else {
        write_reference(writer, field->schema);
    }
    jw_end(json);
    if (field->type == FIELD_FLOATS) {
        jw_int(json, "minItems", field->count);
        jw_int(json, "maxItems", field->count);
    }
}

static void write_type(SchemaWriter *writer, const Field *field) {
    JsonWriter *json = writer->json;
    switch (field->type) {
    case FIELD_BOOL:
        jw_string(json, "type", "boolean");
        break;
    case FIELD_INT:
    case FIELD_INT64:
        write_number(json, "integer", field->range);
        break;
    case FIELD_FLOAT:
        write_number(json, "number", field->range);
        break;
    case FIELD_COLOR:
        write_given(writer,
                    "{\"type\":[\"string\",\"array\"],\"pattern\":\"^#[0-9a-fA-F]{3,8}$\",\"minItems\":3,"
                    "\"maxItems\":4,\"items\":{\"type\":\"number\",\"minimum\":0,\"maximum\":1}}",
                    false);
        break;
    case FIELD_STRING:
        jw_string(json, "type", "string");
        break;
    case FIELD_ENUM:
        write_choices(json, field);
        break;
    case FIELD_FLOATS:
    case FIELD_STRINGS:
    case FIELD_LIST:
        write_array(writer, field);
        break;
    case FIELD_OBJECT:
    case FIELD_TREE:
    case FIELD_LATER:
    case FIELD_CUSTOM:
        if (field->schema) {
            write_reference(writer, field->schema);
        }
        break;
    }
}

typedef ARRAY(const Field *) FieldList;

// A key that comes twice is described by its first field.
static bool gather_field(const Field *field, void *context) {
    FieldList *fields = context;
    for (size_t i = 0; i < fields->count; i++) {
        if (text_equal(fields->items[i]->key, field->key)) {
            return true;
        }
    }
    ARRAY_PUSH(fields, field);
    return true;
}

static void write_value(SchemaWriter *writer, const Field *field, bool is_patched) {
    if (field->json_schema) {
        write_given(writer, field->json_schema, is_patched);
    } else {
        write_type(writer, field);
    }
}

static void write_patched_value(SchemaWriter *writer, const Field *field) {
    JsonWriter *json = writer->json;
    jw_array(json, "anyOf");
    jw_object(json, NULL);
    write_value(writer, field, true);
    jw_end(json);
    jw_object(json, NULL);
    jw_string(json, "type", "null");
    jw_end(json);
    jw_end(json);
}

// `patched` may be NULL.
static void write_property(SchemaWriter *writer, const Field *field, const Schema *patched) {
    jw_object(writer->json, field->key);
    if (field->help) {
        jw_string(writer->json, "description", field->help);
    }
    if (field->schema) {
        reach(writer, field->schema);
    }
    if (patched && schema_find_field(patched, field->key)) {
        write_patched_value(writer, field);
    } else {
        write_value(writer, field, false);
    }
    jw_end(writer->json);
}

static void write_object(SchemaWriter *writer, const Schema *schema, const Schema *variant) {
    JsonWriter *json = writer->json;
    FieldList fields = {0};
    schema_each_field(variant, gather_field, &fields);
    schema_each_field(schema, gather_field, &fields);

    jw_string(json, "type", "object");
    jw_bool(json, "additionalProperties", false);
    jw_object(json, "properties");
    if (variant) {
        jw_object(json, schema->tag_key);
        jw_string(json, "const", variant->tag);
        jw_string(json, "description", variant->help ? variant->help : variant->tag);
        jw_end(json);
    }
    for (size_t i = 0; i < fields.count; i++) {
        write_property(writer, fields.items[i], (variant ? variant : schema)->patches);
    }
    jw_end(json);

    jw_array(json, "required");
    if (variant) {
        jw_string(json, NULL, schema->tag_key);
    }
    for (size_t i = 0; i < fields.count; i++) {
        if (fields.items[i]->required) {
            jw_string(json, NULL, fields.items[i]->key);
        }
    }
    jw_end(json);
    ARRAY_FREE(&fields);
}

static void write_definition(SchemaWriter *writer, const Schema *schema) {
    jw_object(writer->json, schema->name);
    if (schema->help) {
        jw_string(writer->json, "description", schema->help);
    }
    if (schema->variants) {
        jw_array(writer->json, "oneOf");
        for (const Schema *const *variant = schema->variants; *variant; variant++) {
            jw_object(writer->json, NULL);
            write_object(writer, schema, *variant);
            jw_end(writer->json);
        }
        jw_end(writer->json);
    } else {
        write_object(writer, schema, NULL);
    }
    jw_end(writer->json);
}

void json_schema_write_definitions(JsonWriter *writer, const Schema *const *roots, size_t count,
                                   const char *prefix) {
    SchemaWriter schemas = {.json = writer, .prefix = prefix};
    for (size_t i = 0; i < count; i++) {
        reach(&schemas, roots[i]);
    }
    for (size_t i = 0; i < schemas.reached.count; i++) {
        write_definition(&schemas, schemas.reached.items[i]);
    }
    ARRAY_FREE(&schemas.reached);
}

void json_schema_write(JsonWriter *writer, const Schema *root, const char *title) {
    jw_object(writer, NULL);
    jw_string(writer, "$schema", "https://json-schema.org/draft/2020-12/schema");
    jw_string(writer, "title", title);
    write_reference(&(SchemaWriter){.json = writer, .prefix = standard_prefix}, root);
    jw_object(writer, "$defs");
    json_schema_write_definitions(writer, &root, 1, standard_prefix);
    jw_end(writer);
    jw_end(writer);
}
