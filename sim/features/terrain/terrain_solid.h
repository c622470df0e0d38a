// A terrain's collision geometry: small chunks of its finest triangles, which exist only where asked for.
#pragma once

#include "base/task_pool.h"
#include "sim/features/terrain/terrain.h"
#include "sim/physics/generated.h"

enum {
    SOLID_CHUNK_CELLS = 8
};

// The `visit` of a GeneratedSurface, whose source is a Terrain. Builds the chunks that it lacks.
void terrain_visit_triangles(void *source, Bounds box, TriangleVisitor *visit, void *context);

// Builds the chunks that these boxes will need, on the pool, and lets go of those long unused. Call it once
// a tick.
void terrain_prepare(const Terrain *terrain, const Bounds *boxes, size_t count, TaskPool *pool);
