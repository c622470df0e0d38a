// The keys `node`, `scale` and `up`, which go with every `file` that names a model.
#pragma once

#include "base/json_reader.h"
#include "sim/assets/model_transform.h"

FieldRead model_placement_read_scale, model_placement_read_up;

// Three entries of a Field table, for a ModelPlacement at offset `at`. asset_read takes the node with the
// file.
// clang-format off
#define MODEL_PLACEMENT_FIELDS(at)                                                                           \
    {"node", FIELD_LATER, .help = "One node of a glTF file, in that node's own frame",                       \
     .json_schema = "{\"type\": \"string\"}"},                                                               \
    {"scale", FIELD_CUSTOM, (at) + offsetof(ModelPlacement, scale), .read = model_placement_read_scale,      \
     .help = "Multiplies the file's size: a number, or [x, y, z] along the body's axes",                     \
     .json_schema = "{\"type\": [\"number\", \"array\"], \"items\": {\"type\": \"number\"}, "                \
                    "\"minItems\": 3, \"maxItems\": 3}"},                                                    \
    {"up", FIELD_CUSTOM, (at) + offsetof(ModelPlacement, up), .read = model_placement_read_up,               \
     .help = "The axis that points up in the file; by default what its format says, else as stored",         \
     .json_schema = "{\"enum\": [\"y\", \"z\"]}"}
// clang-format on
