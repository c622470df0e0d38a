// What both `orrery check` and the API say of an asset. These write members into an open object.
#pragma once

#include "base/json_writer.h"
#include "sim/assets/image.h"
#include "sim/assets/model.h"

void image_facts_write(JsonWriter *json, const Image *image);
// `bounds` is the model's, in whichever frame the caller reports.
void model_facts_write(JsonWriter *json, const Model *model, Bounds bounds);
