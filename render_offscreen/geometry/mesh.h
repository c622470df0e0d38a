// Geometry on the GPU, in levels of detail that are built when a frame first needs them.
#pragma once

#include "render_offscreen/geometry/affine.h"
#include "render_offscreen/geometry/mesh_data.h"
#include "render_offscreen/gl/cache.h"
#include "render_offscreen/gl/functions.h"
#include "sim/assets/tree_pose.h"

enum {
    MESH_DETAIL_LEVELS = 6, // 0 is the finest
    // A level of its own: the three faces of a box that can show, or a square to trace a sphere on.
    MESH_SHORTCUT = MESH_DETAIL_LEVELS,
    MESH_LEVEL_COUNT
};

// Where the shaders find them.
enum {
    ATTRIBUTE_POSITION,
    ATTRIBUTE_NORMAL,
    ATTRIBUTE_UV,
    ATTRIBUTE_COLOR,
    ATTRIBUTE_FIRST_OF_INSTANCE,
    ATTRIBUTE_TANGENT = 13,
    ATTRIBUTE_SECOND_UV
};

enum {
    SMALL_MESH_MAX_VERTICES = 4096
};

// A copy of a level's triangles, for drawing them on the CPU.
typedef struct SmallMesh {
    Vec3 *positions;
    uint32_t *indices;
    size_t vertex_count, index_count;
} SmallMesh;

typedef struct MeshLevel {
    GLuint vertex_array, buffers[3]; // the vertices, the indices and any details
    GLuint splats;                   // a buffer texture, which takes the place of all three
    GLsizei index_count;             // three for each splat
    SmallMesh copy;                  // empty unless it is a small mesh of triangles
} MeshLevel;

// What one material covers of a shape: all of a primitive, a part of a model or a patch of a heightfield.
typedef struct Mesh {
    ShapeType type; // SHAPE_MESH for a model; never SHAPE_COMPOUND
    Extent extent;
    int detail_levels;
    float capsule_height;
    const ModelPart *part; // of `model`, or NULL
    const Model *model;
    Patch patch;
    struct Geometry *geometry;
    MeshLevel levels[MESH_LEVEL_COUNT];
} Mesh;

typedef struct Geometry {
    CacheEntry entry;
    Mesh *meshes;
    size_t mesh_count;
    Model *posed; // its own copy of the model, with the vertices moved; or NULL
} Geometry;

Geometry *geometry_of_model(Cache *cache, const Asset *asset);
// The model's tree in a pose that is composed already. It has no coarser levels. After a shortage of memory
// it is at rest, and gl_check fails.
Geometry *geometry_of_pose(Cache *cache, const Asset *asset, const TreePose *pose);
// For a shape that has neither a file nor children. Primitives share meshes of unit size, which `scale`
// brings to the shape's.
Geometry *geometry_of_shape(Cache *cache, const Shape *shape, Vec3 *scale);

// The coarsest level that strays by at most `tolerance` metres when placed by `transform`.
int mesh_choose_level(const Mesh *mesh, const Affine *transform, float tolerance);
// Only this needs a GL context. After a shortage of memory the level is empty, and gl_check fails.
const MeshLevel *mesh_level(Mesh *mesh, int level);
// Fills in zeroed data, for any mesh but splats. False if memory runs out; the caller frees it in any case.
bool mesh_build_level(const Mesh *mesh, int level, MeshData *data);

static inline bool mesh_is_lines(const Mesh *mesh) {
    return mesh->model && mesh->model->primitive == MODEL_LINES;
}

static inline bool mesh_is_splats(const Mesh *mesh) {
    return mesh->model && mesh->model->primitive == MODEL_SPLATS;
}
