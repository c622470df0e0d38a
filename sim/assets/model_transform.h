// How a scene places a model in a body's frame: the `up` and `scale` keys that go with every `file`.
#pragma once

#include "sim/assets/model.h"

typedef struct ModelPlacement {
    Vec3 scale; // along the body's axes, after `up`; a negative one mirrors. Zeroed, it means 1
    UpAxis up;  // UP_UNSTATED leaves it to the format
} ModelPlacement;

// From a model's coordinates to its body's: scale, then rotate.
typedef struct ModelTransform {
    Vec3 scale;    // along the model's axes
    Quat rotation; // a quarter turn about X if `y_up`, or about Z if `turns_back`, else none
    bool y_up;
    bool turns_back; // an UP_X model, to the coordinates that its file has
    bool mirrors;    // triangles turn clockwise
} ModelTransform;

ModelTransform model_transform(const Model *model, ModelPlacement placement);
// Swaps axes rather than rotating, so it adds no rounding of its own.
Vec3 model_transform_point(const ModelTransform *transform, Vec3 point);
Bounds model_transform_bounds(const ModelTransform *transform, Bounds bounds);
