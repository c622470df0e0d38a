#include "render_offscreen/geometry/mesh_data.h"

#include <meshoptimizer.h>

#include "base/memory_reserve.h"
#include "sim/math/convex_hull.h"

void mesh_data_add_vertex(MeshData *data, Vec3 position, Vec3 normal, float u, float v) {
    ARRAY_PUSH(&data->vertices, (ModelVertex){position, normal, {u, v}, {255, 255, 255, 255}});
}

void mesh_data_add_triangle(MeshData *data, size_t a, size_t b, size_t c) {
    ARRAY_PUSH(&data->indices, (uint32_t)a);
    ARRAY_PUSH(&data->indices, (uint32_t)b);
    ARRAY_PUSH(&data->indices, (uint32_t)c);
}

void mesh_data_free(MeshData *data) {
    ARRAY_FREE(&data->vertices);
    ARRAY_FREE(&data->indices);
    free(data->details);
}

// Texture coordinates are in metres, as seen along the axis that the face is most square to.
static void add_flat_triangle(MeshData *data, const Vec3 corners[3]) {
    Vec3 normal =
        vec3_normalize(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    bool is_level = fabsf(normal.z) >= MAX(fabsf(normal.x), fabsf(normal.y));
    bool faces_x = !is_level && fabsf(normal.x) > fabsf(normal.y);
    size_t first = data->vertices.count;
    for (int i = 0; i < 3; i++) {
        Vec3 point = corners[i];
        mesh_data_add_vertex(data, point, normal, faces_x ? point.y : point.x,
                             is_level ? -point.y : -point.z);
    }
    mesh_data_add_triangle(data, first, first + 1, first + 2);
}

void mesh_data_hull(MeshData *data, const Vec3 *points, size_t count) {
    ConvexHull hull = convex_hull_create(points, count, count);
    for (size_t i = 0; i < hull.indices.count; i += 3) {
        const uint32_t *corners = hull.indices.items + i;
        const Vec3 *at = hull.points.items;
        add_flat_triangle(data, (Vec3[]){at[corners[0]], at[corners[1]], at[corners[2]]});
    }
    convex_hull_free(&hull);
}

// Keeps the vertices that the indices use, in order of use.
static void keep_used_vertices(MeshData *data, const ModelVertex *vertices, const VertexDetail *details,
                               size_t count) {
    // An attempt that ended further down would lose what is held here.
    memory_check_large(count * (sizeof(uint32_t) + sizeof *vertices + (details ? sizeof *details : 0)), NULL);
    uint32_t *places = NEW_ARRAY(uint32_t, count);
    size_t used_count =
        meshopt_optimizeVertexFetchRemap(places, data->indices.items, data->indices.count, count);
    meshopt_remapIndexBuffer(data->indices.items, data->indices.items, data->indices.count, places);
    ModelVertex *used = NEW_ARRAY(ModelVertex, count);
    meshopt_remapVertexBuffer(used, vertices, count, sizeof *used, places);
    if (details) {
        VertexDetail *used_details = NEW_ARRAY(VertexDetail, count);
        meshopt_remapVertexBuffer(used_details, details, count, sizeof *details, places);
        free(data->details);
        data->details = used_details;
    }
    free(places);
    free(data->vertices.items);
    data->vertices.items = used;
    data->vertices.count = used_count;
    data->vertices.capacity = count;
}

void mesh_data_model_part(MeshData *data, const Model *model, const ModelPart *part) {
    const uint32_t *indices = model->indices + part->first_index;
    uint32_t lowest = UINT32_MAX;
    uint32_t highest = 0;
    for (uint32_t i = 0; i < part->index_count; i++) {
        lowest = MIN(lowest, indices[i]);
        highest = MAX(highest, indices[i]);
    }
    for (uint32_t i = 0; i < part->index_count; i++) {
        ARRAY_PUSH(&data->indices, indices[i] - lowest);
    }
    if (model->primitive == MODEL_TRIANGLES) {
        keep_used_vertices(data, model->vertices + lowest, model->details ? model->details + lowest : NULL,
                           highest - lowest + 1);
        return;
    }
    for (uint32_t i = lowest; i <= highest; i++) {
        ARRAY_PUSH(&data->vertices, model->vertices[i]);
    }
}

Vec3 heightfield_point(const Heightfield *field, int row, int column) {
    return vec3_make(field->size[0] * ((float)column / (float)(field->columns - 1) - 0.5f),
                     field->size[1] * ((float)row / (float)(field->rows - 1) - 0.5f),
                     field->heights[(size_t)row * (size_t)field->columns + (size_t)column]);
}

static Vec3 heightfield_normal(const Heightfield *field, int row, int column) {
    Vec3 along_x = vec3_sub(heightfield_point(field, row, MIN(column + 1, field->columns - 1)),
                            heightfield_point(field, row, MAX(column - 1, 0)));
    Vec3 along_y = vec3_sub(heightfield_point(field, MIN(row + 1, field->rows - 1), column),
                            heightfield_point(field, MAX(row - 1, 0), column));
    return vec3_normalize(vec3_cross(along_x, along_y));
}

void mesh_data_patch(MeshData *data, const Heightfield *field, Patch patch) {
    size_t width = (size_t)(patch.last_column - patch.first_column) + 1;
    for (int row = patch.first_row; row <= patch.last_row; row++) {
        for (int column = patch.first_column; column <= patch.last_column; column++) {
            size_t last = data->vertices.count;
            mesh_data_add_vertex(
                data, heightfield_point(field, row, column), heightfield_normal(field, row, column),
                (float)column / (float)(field->columns - 1), 1 - (float)row / (float)(field->rows - 1));
            // The collider cuts each cell along the same diagonal.
            if (row > patch.first_row && column > patch.first_column) {
                mesh_data_add_triangle(data, last - width - 1, last - width, last);
                mesh_data_add_triangle(data, last - width - 1, last, last - 1);
            }
        }
    }
}

void mesh_data_simplify(MeshData *data, float tolerance) {
    const float *positions = &data->vertices.items[0].position.x;
    size_t count = data->vertices.count;
    float size = meshopt_simplifyScale(positions, count, sizeof(ModelVertex));
    if (size <= 0) {
        return;
    }
    data->indices.count =
        meshopt_simplify(data->indices.items, data->indices.items, data->indices.count, positions, count,
                         sizeof(ModelVertex), 0, tolerance / size, meshopt_SimplifyLockBorder, NULL);
    meshopt_optimizeVertexCache(data->indices.items, data->indices.items, data->indices.count, count);
    keep_used_vertices(data, data->vertices.items, data->details, count);
}
