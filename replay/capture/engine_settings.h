// What another engine says of its run, in place of what the capture's scene says.
#pragma once

#include "sim/definitions/scene.h"

// A `rate` of 0, or a NULL `gravity`, stays as it is. The rate need not be whole. The caller releases the
// result.
const Scene *scene_with_engine_settings(const Scene *scene, double rate, const Vec3 *gravity, Error *error);
