// Cameras, lights and the sky.
#pragma once

#include "sim/formats/mjcf/model.h"

// Sets `views`, `lights` and `sky`.
void mjcf_put_stage(MjcfModel *model, json_t *scene);
