// Private to sim/assets: work on the vertices and indices of a model before it is stored.
#pragma once

#include "base/buffer.h"
#include "base/limits.h"
#include "sim/assets/model.h"

typedef ARRAY(ModelVertex) VertexList;

// Gives the distinct vertices that the triangles use, and fills in `indices`, of the model's `index_count`. A
// zero normal becomes the mean of the faces around it that meet without a crease.
void geometry_weld(const Model *model, VertexList *vertices, uint32_t *indices);

bool geometry_is_closed(const Model *model);
Hash geometry_shape_hash(const Model *model);

// Appends a model's stored bytes after geometry_weld, all but the dependencies. `texture_numbers` has one
// entry a part: the texture's place among the dependencies counting from 1, or 0 for none.
void model_encode_welded(const Model *model, const uint32_t *texture_numbers, Buffer *bytes);
bool model_check_triangle_count(uint64_t count, const WorldLimits *limits, Error *error);
bool model_check_size(const Model *model, const WorldLimits *limits, Error *error);
