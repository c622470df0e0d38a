// Vertices and triangles on their way to the GPU. Each function fills in a zeroed MeshData.
#pragma once

#include "sim/definitions/shape.h"

typedef struct MeshData {
    ARRAY(ModelVertex) vertices;
    ARRAY(uint32_t) indices;
    VertexDetail *details; // one for each vertex, or NULL
} MeshData;

void mesh_data_add_vertex(MeshData *data, Vec3 position, Vec3 normal, float u, float v);
void mesh_data_add_triangle(MeshData *data, size_t a, size_t b, size_t c);
void mesh_data_free(MeshData *data);

// From -1 to 1 in X and Y.
void mesh_data_square(MeshData *data);
// Of side 1, with a whole upright texture on each face.
void mesh_data_box(MeshData *data);
// The +X, +Y and +Z faces of that box in seven vertices. A triangle's normal is that of its last vertex.
void mesh_data_box_corner(MeshData *data);

// These have radius 1 and stray from the true surface by at most `tolerance`. The first two are 1 tall.
void mesh_data_cylinder(MeshData *data, float tolerance);
void mesh_data_cone(MeshData *data, float tolerance);
// A sphere if `height` is 0.
void mesh_data_capsule(MeshData *data, float height, float tolerance);

void mesh_data_hull(MeshData *data, const Vec3 *points, size_t count);
void mesh_data_model_part(MeshData *data, const Model *model, const ModelPart *part);

// A rectangle of a heightfield's vertices, both ends included.
typedef struct Patch {
    int first_row, last_row, first_column, last_column;
} Patch;

Vec3 heightfield_point(const Heightfield *field, int row, int column);
void mesh_data_patch(MeshData *data, const Heightfield *field, Patch patch);

// Removes triangles while the surface moves by about `tolerance` at most. Open edges stay where they are,
// so neighbours still meet.
void mesh_data_simplify(MeshData *data, float tolerance);
