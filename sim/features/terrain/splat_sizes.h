// Sizes the vertices of a mesh so that, as MODEL_SPLATS, they hold all of its triangles.
#pragma once

#include "sim/assets/model.h"

// Sets each vertex's `uv`.
void splats_size_to_cover(ModelVertex *vertices, size_t vertex_count, const uint32_t *indices,
                          size_t index_count);
