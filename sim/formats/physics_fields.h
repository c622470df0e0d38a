// The fields that contacts, joints, tendons and actuators share, and a writer for tables made of them.
#pragma once

#include "sim/definitions/joint.h"
#include "sim/formats/scene_reader.h"

// A JointLimits, from [low, high] or null.
FieldRead range_read_field;
json_t *limits_to_json(JointLimits limits);
// A float[count], from a number or a list of at most that many. The rest are 0.
FieldRead padded_numbers_read_field;
// A const char *, from a name or null.
FieldRead optional_name_read_field;
// A List of float.
FieldRead float_list_read_field;
// A Vec3 that is not zero. It is kept as it was written, since normalising it a second time, after a restore,
// could change its bits.
FieldRead raw_direction_read_field;

extern const Schema softness_schema;
// For a table with SOFTNESS_FIELDS: gives a solref or a solimp that stands alone the usual other.
bool softness_finish(JsonReader *reader, json_t *object, void *softness);

// clang-format off
#define RANGE_FIELD(key, offset, text) \
    {key, FIELD_CUSTOM, offset, .help = text, .read = range_read_field, \
     .json_schema = "{\"type\":[\"array\",\"null\"],\"items\":{\"type\":\"number\"},\"minItems\":2,\"maxItems\":2}"}
#define PADDED_FIELD(key, offset, most, text) \
    {key, FIELD_CUSTOM, offset, .help = text, .count = most, .read = padded_numbers_read_field, \
     .json_schema = "{\"type\":[\"number\",\"array\"],\"items\":{\"type\":\"number\"},\"maxItems\":" #most "}"}
#define OPTIONAL_NAME_FIELD(key, offset, text) \
    {key, FIELD_CUSTOM, offset, .help = text, .read = optional_name_read_field, \
     .json_schema = "{\"type\":[\"string\",\"null\"]}"}
#define FLOAT_LIST_FIELD(key, offset, text) \
    {key, FIELD_CUSTOM, offset, .help = text, .read = float_list_read_field, \
     .json_schema = "{\"type\":\"array\",\"items\":{\"type\":\"number\"}}"}
#define RAW_DIRECTION_FIELD(key, offset, text) \
    {key, FIELD_CUSTOM, offset, .help = text, .read = raw_direction_read_field, .json_schema = JSON_SCHEMA_NUMBERS(3)}
#define AMOUNT_FIELD(key, offset, text) \
    {key, FIELD_FLOAT, offset, .help = text, .range = BETWEEN(0, LARGEST_STRENGTH)}
#define SOFTNESS_FIELD(key, offset, text) {key, FIELD_OBJECT, offset, .help = text, .schema = &softness_schema}

#define SOFTNESS_FIELDS(at) \
    AMOUNT_FIELD("stiffness", (at) + offsetof(Softness, stiffness), "Gives way as a spring of this many N/m (rigid)"), \
    AMOUNT_FIELD("damping", (at) + offsetof(Softness, damping), "Of that spring, in N s/m"), \
    {"solref", FIELD_FLOATS, (at) + offsetof(Softness, reference), .count = 2, .range = SCENE_RANGE, \
     .help = "Or as in MuJoCo: a time constant and a damping ratio, whatever the mass"}, \
    {"solimp", FIELD_FLOATS, (at) + offsetof(Softness, impedance), .count = 5, .range = SCENE_RANGE, \
     .help = "MuJoCo's impedance, for `solref`"}

// For the JointTuning at that offset.
#define TUNING_FIELDS(at) \
    RANGE_FIELD("limits", (at) + offsetof(JointTuning, limits), "The least and the most position; null for none"), \
    AMOUNT_FIELD("stiffness", (at) + offsetof(JointTuning, stiffness), "Of its spring"), \
    AMOUNT_FIELD("damping", (at) + offsetof(JointTuning, damping), "Effort against each unit of speed"), \
    AMOUNT_FIELD("friction", (at) + offsetof(JointTuning, friction), "The effort that it resists moving with")
// clang-format on

// Bit n says that the object has the key of fields[n].
unsigned json_given_keys(const json_t *object, const Field *fields, size_t count);

// The value of one field of the struct at `values`, so that it reads back the same; NULL for a field that
// cannot be written. A name loses `prefix`, which may be NULL, if it starts with that.
json_t *field_to_json(const Field *field, const void *values, const char *prefix);
// Sets each of `fields` that is required or differs from `defaults`.
void json_set_fields(json_t *object, const Field *fields, const void *values, const void *defaults,
                     const char *prefix);
// A new object, of the struct's own fields and its variant's.
json_t *struct_to_json(const Schema *schema, const void *values, const char *prefix);
json_t *structs_to_json(const Schema *schema, List list, const char *prefix);
const char *name_without_prefix(const char *name, const char *prefix);
