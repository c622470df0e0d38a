// Geoms as the scene's shapes and visuals.
#pragma once

#include "sim/formats/mjcf/model.h"

// An object with a `shape` and its pose. `placement` is where the geom's body is in the result's frame.
json_t *mjcf_placed_shape(MjcfModel *model, const MjcfGeom *geom, Pose placement);
// Likewise, to draw. NULL if MuJoCo does not show it by default.
json_t *mjcf_visual(MjcfModel *model, const MjcfGeom *geom, Pose placement);
