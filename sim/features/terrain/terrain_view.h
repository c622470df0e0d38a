// A terrain's models for one camera: an octree of chunks, finer near the eye, that join without cracks.
#pragma once

#include "sim/definitions/shape.h"

// Visits models in the body's frame, with vertex colours. Which they are depends on `eye`, also in that
// frame, and on nothing else. Retain one to keep it after the call. Thread-safe.
void terrain_visit_models(const Terrain *terrain, Vec3 eye, void (*visit)(void *context, const Asset *model),
                          void *context);
// The same surface as MODEL_SPLATS.
void terrain_visit_splats(const Terrain *terrain, Vec3 eye, void (*visit)(void *context, const Asset *model),
                          void *context);
