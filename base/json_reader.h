// Reads JSON objects into structs, driven by tables that also give the errors and the JSON Schema.
//
//     static const Field lamp_fields[] = {
//         {"power", FIELD_FLOAT, offsetof(Lamp, power), .range = POSITIVE, .help = "Watts"},
//         {"at", FIELD_FLOATS, offsetof(Lamp, at), .count = 3, .required = true, .help = "Where it hangs"},
//         {0},
//     };
//     const Schema lamp_schema = {"lamp", lamp_fields, sizeof(Lamp), .defaults = &(Lamp){.power = 60}};
//
// An unknown key is an error that names the nearest known one. Every error starts with its place.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"
#include "base/json_document.h"
#include "base/json_tree.h"
#include "base/json_writer.h"
#include "base/list.h"
#include "base/memory.h"

typedef struct JsonReader {
    ARRAY(const JsonDocument *) documents; // searched for the place of a fault; may be empty
    Arena *arena;                          // holds the strings, lists and trees that are read
    Error *error;
    void *context; // for custom fields
    size_t objects_read;
} JsonReader;

typedef enum FieldType {
    FIELD_BOOL = 1, // bool
    FIELD_INT,      // int
    FIELD_INT64,    // int64_t
    FIELD_FLOAT,    // float, finite
    FIELD_FLOATS,   // float[count]
    FIELD_COLOR,    // float[4], sRGB and alpha, from [r, g, b], [r, g, b, a], "#rrggbb" or "#rrggbbaa"
    FIELD_STRING,   // const char *
    FIELD_STRINGS,  // List of const char *, each one of `choices` if there are any
    FIELD_ENUM,     // int or enum: the index in `choices`
    FIELD_OBJECT,   // the struct of `schema`, in place
    FIELD_LIST,     // List of the structs of `schema`
    FIELD_TREE,     // json_t *, for the caller to read later
    FIELD_LATER,    // nothing: the table's `finish` reads it, together with the keys that it depends on
    FIELD_CUSTOM,   // whatever `read` stores
} FieldType;

// Applies to each number of a field. Zeroed, it allows any.
typedef struct Range {
    double low, high;
    bool excludes_low;
} Range;

#define BETWEEN(low, high)                                                                                   \
    { low, high, false }
#define AT_LEAST(low)                                                                                        \
    { low, 1e300, false }
#define POSITIVE                                                                                             \
    { 0, 1e300, true }

typedef struct Schema Schema;
typedef struct Field Field;

// Reads the member `field->key` of `object`, which is present, into `target`.
typedef bool FieldRead(JsonReader *reader, const Field *field, json_t *object, void *target);

struct Field {
    const char *key;
    FieldType type;
    size_t offset;
    const char *help;
    bool required;
    int count;
    Range range;
    const char *const *choices; // ends with NULL
    const Schema *schema;
    FieldRead *read;
    // The JSON Schema of a custom or tree field, as text in which `{"$ref": "#/$defs/NAME"}` may name
    // `schema`. Without it, such a field is described by `schema` alone, or as anything.
    const char *json_schema;
};

#define NO_TAG_OFFSET SIZE_MAX

struct Schema {
    const char *name;    // such as "body"; unique in the program
    const Field *fields; // ends with a zeroed entry
    size_t size;
    const void *defaults; // copied before reading; NULL for zeros
    // Optional: runs after the fields are read, for rules that span several of them.
    bool (*finish)(JsonReader *reader, json_t *object, void *target);
    // Optional: more tables whose keys this object may hold, which the caller reads itself. Ends with NULL.
    const Schema *const *also;
    // Optional: this object is one of these, chosen by its member `tag_key`, whose value is the variant's
    // `tag`. The chosen variant's fields and `finish` then apply to the same struct. Ends with NULL.
    const Schema *const *variants;
    const char *tag_key;
    size_t tag_offset; // of an int or enum that receives the variant's index, or NO_TAG_OFFSET
    const char *tag;
    const char *help;
    // Optional, for the JSON Schema: a table of `also` whose values this object patches. Each of its keys may
    // be null, and so may the members of one that holds things by name.
    const Schema *patches;
};

// Starts from the schema's defaults.
bool json_read(JsonReader *reader, const Schema *schema, json_t *object, void *target);
// Like json_read, but passes over keys of other tables. For a table that is named in an `also`.
bool json_read_part(JsonReader *reader, const Schema *schema, json_t *object, void *target);
// Like those two, but all that is read lives in `arena`, which may lie in `target`, even after a failure.
bool json_read_owned(JsonReader *reader, const Schema *schema, json_t *object, void *target, Arena *arena);
bool json_read_part_owned(JsonReader *reader, const Schema *schema, json_t *object, void *target,
                          Arena *arena);
// Reads just the table's own fields that are present, over what `target` holds.
bool json_read_fields(JsonReader *reader, const Schema *schema, json_t *object, void *target);
// Reads one member of `object`, which must be present. `target` is the value itself, not its struct.
bool json_read_field(JsonReader *reader, const Field *field, json_t *object, void *target);

// Sets the reader's error at `node`, or at its member `key` unless that is NULL. These return false.
bool json_fail(JsonReader *reader, const json_t *node, const char *key, const char *format, ...)
    PRINTF_LIKE(4);
// Puts that place in front of an error that is set already, and keeps its kind.
bool json_blame(JsonReader *reader, const json_t *node, const char *key);

// Reports that `object[key]` is missing, or is none of `choices`, which ends with NULL.
bool json_fail_choice(JsonReader *reader, json_t *object, const char *key, const char *const *choices);
// Appends the place that json_fail would name; nothing if it is unknown.
void json_place(const JsonReader *reader, const json_t *node, const char *key, Buffer *place);

// The index of the variant that `object` names, or -1 with the error set.
int json_read_variant(JsonReader *reader, const Schema *schema, json_t *object);
// Checks that `object[key]` is a list of objects.
bool json_expect_objects(JsonReader *reader, json_t *object, const char *key);

// Whether the key is in the schema's own fields or in its `also`.
bool schema_knows_key(const Schema *schema, const char *key);
const Field *schema_find_field(const Schema *schema, const char *key);
// Visits a schema's fields and then those of its `also`, until `visit` returns false. Returns whether it got
// to the end. `schema` may be NULL.
bool schema_each_field(const Schema *schema, bool (*visit)(const Field *field, void *context), void *context);
// A new object with the members of `object` that the schema's own fields name. It shares their values.
json_t *schema_pick(const Schema *schema, json_t *object);
// "a string", "a number" and so on, for messages.
const char *json_type_name(const json_t *node);
