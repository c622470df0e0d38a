// How a scene places a model in a body's frame: the `up` and `scale` keys that go with every `file`.
#pragma once

#include "base/json_reader.h"
#include "sim/assets/model.h"

typedef struct ModelPlacement {
    Vec3 scale; // along the body's axes, after `up`; a negative one mirrors. Zeroed, it means 1
    UpAxis up;  // UP_UNSTATED leaves it to the format
} ModelPlacement;

FieldRead model_placement_read_scale, model_placement_read_up;

// Two entries of a Field table, for a ModelPlacement at offset `at`.
// clang-format off
#define MODEL_PLACEMENT_FIELDS(at)                                                                           \
    {"scale", FIELD_CUSTOM, (at) + offsetof(ModelPlacement, scale), .read = model_placement_read_scale,      \
     .help = "Multiplies the file's size: a number, or [x, y, z] along the body's axes",                     \
     .json_schema = "{\"type\": [\"number\", \"array\"], \"items\": {\"type\": \"number\"}, "                \
                    "\"minItems\": 3, \"maxItems\": 3}"},                                                    \
    {"up", FIELD_CUSTOM, (at) + offsetof(ModelPlacement, up), .read = model_placement_read_up,               \
     .help = "The axis that points up in the file; by default what its format says, else as stored",         \
     .json_schema = "{\"enum\": [\"y\", \"z\"]}"}
// clang-format on

// From a model's coordinates to its body's: scale, then rotate.
typedef struct ModelTransform {
    Vec3 scale;    // along the model's axes
    Quat rotation; // a quarter turn about X if `y_up`, else none
    bool y_up;
    bool mirrors; // triangles turn clockwise
} ModelTransform;

ModelTransform model_transform(const Model *model, ModelPlacement placement);
// Swaps axes rather than rotating, so it adds no rounding of its own.
Vec3 model_transform_point(const ModelTransform *transform, Vec3 point);
Bounds model_transform_bounds(const ModelTransform *transform, Bounds bounds);
