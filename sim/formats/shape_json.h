// Shapes in JSON.
#pragma once

#include "sim/definitions/shape.h"
#include "sim/formats/scene_reader.h"

extern const Schema shape_schema;

// Its variants, one for each entry of the table of shapes. Those that are generated are in sim/features.
#define SHAPE_SCHEMA_DECLARATION(type, name, build) extern const Schema name##_shape_schema;
SHAPE_TYPES(SHAPE_SCHEMA_DECLARATION)

// The reader's arena keeps the shape alive.
const Shape *shape_read(JsonReader *reader, json_t *object);
// A custom field that stores a `const Shape *`.
FieldRead shape_read_field;
// A new tree, pinned, that reads back to the same shape.
json_t *shape_to_json(const Shape *shape);

// For the variants: the `finish` of one whose fields have all been read.
bool shape_finish(JsonReader *reader, json_t *object, void *target);
// Reads a list of equally long lists of numbers. `*columns` is their length, or 0 to find it out.
float *shape_read_rows(JsonReader *reader, json_t *object, const char *key, size_t *rows, size_t *columns);

#define LENGTH_RANGE BETWEEN(SHAPE_MIN_LENGTH, SCENE_MAX_MAGNITUDE)
#define FILE_FIELD(text)                                                                                     \
    { "file", FIELD_LATER, .json_schema = "{\"type\":\"string\"}", .help = text }
#define NUMBER_ROWS "{\"type\":\"array\",\"items\":{\"type\":\"array\",\"items\":{\"type\":\"number\"}}}"
