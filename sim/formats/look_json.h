// Looks and materials in JSON.
#pragma once

#include "sim/assets/procedural_texture.h"
#include "sim/definitions/look.h"
#include "sim/formats/scene_reader.h"

extern const Schema look_schema, visual_schema;

// `object` holds only keys of look_schema, or none, and becomes `source`. The caller releases the result.
const Look *look_read(JsonReader *reader, json_t *object);

// A new object, pinned, with the keys of look_schema that the look has.
json_t *look_to_json(const Look *look);

extern const Schema material_schema;
// Custom fields.
FieldRead texture_source_read;
// A float[SHADER_PARAMETER_COUNT], from a list of at most that many numbers.
FieldRead shader_parameters_read;

#define TEXTURE_FIELD(key, offset, text)                                                                     \
    {                                                                                                        \
        key, FIELD_CUSTOM, offset, .help = text, .read = texture_source_read,                                \
                                   .schema = &procedural_texture_schema,                                     \
                                   .json_schema = "{\"type\":[\"string\",\"object\"]}"                       \
    }

#define PARAMETERS_FIELD(offset)                                                                             \
    {                                                                                                        \
        "parameters", FIELD_CUSTOM, offset,                                                                  \
            .help = "Numbers that the shader reads as parameters[0] to [7]", .read = shader_parameters_read, \
            .json_schema = "{\"type\":\"array\",\"items\":{\"type\":\"number\"},\"maxItems\":8}"             \
    }
