#include "render_offscreen/geometry/mesh.h"

#include <string.h>

#include "base/attempt.h"
#include "render_offscreen/geometry/splats.h"
#include "render_offscreen/gl/texture.h"
#include "sim/math/bounds.h"

enum {
    PATCH_CELLS = 64,
    MIN_TRIANGLES_TO_SIMPLIFY = 500,
    MAX_COPIED_MODEL_VERTICES = 512
};

// As a share of the mesh's radius. Level 0 of a model or a heightfield is exact.
static const float level_tolerances[MESH_DETAIL_LEVELS] = {1.0f / 4096, 1.0f / 2048, 1.0f / 512,
                                                           1.0f / 128,  1.0f / 32,   1.0f / 8};

static void destroy_geometry(CacheEntry *entry) {
    Geometry *geometry = (Geometry *)entry;
    for (size_t i = 0; i < geometry->mesh_count; i++) {
        for (int level = 0; level < MESH_LEVEL_COUNT; level++) {
            MeshLevel *built = &geometry->meshes[i].levels[level];
            if (!built->vertex_array) {
                continue;
            }
            gl.DeleteVertexArrays(1, &built->vertex_array);
            gl.DeleteBuffers(3, built->buffers);
            gl.DeleteTextures(1, &built->splats);
            free(built->copy.positions);
            free(built->copy.indices);
        }
    }
    if (geometry->posed) {
        free((void *)geometry->posed->vertices);
        free((void *)geometry->posed->details);
        free((void *)geometry->posed->indices);
        free(geometry->posed);
    }
    free(geometry->meshes);
}

static Geometry *add_geometry(Cache *cache, CacheEntry entry, size_t most_meshes) {
    entry.destroy = destroy_geometry;
    Geometry *geometry = cache_add(cache, entry, sizeof *geometry);
    geometry->meshes = NEW_ARRAY(Mesh, most_meshes);
    return geometry;
}

static Mesh *add_mesh(Geometry *geometry, ShapeType type, Extent extent, bool has_levels) {
    Mesh *mesh = &geometry->meshes[geometry->mesh_count++];
    *mesh = (Mesh){.type = type,
                   .extent = extent,
                   .detail_levels = has_levels ? MESH_DETAIL_LEVELS : 1,
                   .geometry = geometry};
    return mesh;
}

static void add_parts(Geometry *geometry, const Model *model) {
    for (const ModelPart *part = model->parts; part < model->parts + model->part_count; part++) {
        Bounds bounds = model->primitive == MODEL_SPLATS ? splats_bounds(model) : bounds_empty();
        for (uint32_t i = 0; i < part->index_count; i++) {
            bounds =
                bounds_add_point(bounds, model->vertices[model->indices[part->first_index + i]].position);
        }
        if (bounds_is_empty(bounds)) {
            continue;
        }
        // Simplifying looks at positions alone, so it would wipe out what vertex colours paint.
        bool has_levels = model->primitive == MODEL_TRIANGLES && !model->has_vertex_colors &&
                          !geometry->posed && part->index_count >= 3 * MIN_TRIANGLES_TO_SIMPLIFY;
        Mesh *mesh = add_mesh(geometry, SHAPE_MESH, extent_of_bounds(bounds), has_levels);
        mesh->model = model;
        mesh->part = part;
    }
}

Geometry *geometry_of_model(Cache *cache, const Asset *asset) {
    CacheKey key = {asset->id, SHAPE_MESH};
    Geometry *geometry = cache_find(cache, key);
    if (!geometry) {
        geometry = add_geometry(cache, (CacheEntry){.key = key, .asset = asset}, asset->model->part_count);
        add_parts(geometry, asset->model);
    }
    return geometry;
}

// Vertices move here and not in a shader. llvmpipe would move them on this thread too, and again for each
// pass.
Geometry *geometry_of_pose(Cache *cache, const Asset *asset, const TreePose *pose) {
    const Model *model = asset->model;
    const ModelTree *tree = model->tree;
    Hash hash = hash_bytes(0, pose->transforms, tree->node_count * sizeof(Affine));
    CacheKey key = {asset->id, hash_bytes(hash, pose->weights, tree->weight_count * sizeof(float))};
    Geometry *geometry = cache_find(cache, key);
    if (geometry) {
        return geometry;
    }
    size_t vertex_size = sizeof(ModelVertex) + (model->details ? sizeof(VertexDetail) : 0);
    if (!gl_has_room(model->vertex_count * vertex_size + model->index_count * sizeof(uint32_t))) {
        return geometry_of_model(cache, asset);
    }
    ModelVertex *vertices = NEW_ARRAY(ModelVertex, model->vertex_count);
    VertexDetail *details = model->details ? NEW_ARRAY(VertexDetail, model->vertex_count) : NULL;
    tree_place_vertices(tree, pose->transforms, pose->weights, vertices, details);
    // A clip may mirror a node, which turns its triangles round.
    uint32_t *indices = NEW_ARRAY(uint32_t, model->index_count);
    tree_place_indices(tree, pose->transforms, indices);
    geometry =
        add_geometry(cache, (CacheEntry){.key = key, .asset = asset, .is_fleeting = true}, model->part_count);
    geometry->posed = memory_copy(model, sizeof *model);
    geometry->posed->vertices = vertices;
    geometry->posed->details = details;
    geometry->posed->indices = indices;
    add_parts(geometry, geometry->posed);
    return geometry;
}

static void add_patch(Geometry *geometry, const Heightfield *field, int first_row, int first_column) {
    Patch patch = {first_row, MIN(first_row + PATCH_CELLS, field->rows - 1), first_column,
                   MIN(first_column + PATCH_CELLS, field->columns - 1)};
    Bounds bounds = bounds_empty();
    for (int row = patch.first_row; row <= patch.last_row; row++) {
        for (int column = patch.first_column; column <= patch.last_column; column++) {
            bounds = bounds_add_point(bounds, heightfield_point(field, row, column));
        }
    }
    int triangles = 2 * (patch.last_row - first_row) * (patch.last_column - first_column);
    bool has_levels = triangles >= MIN_TRIANGLES_TO_SIMPLIFY;
    add_mesh(geometry, SHAPE_HEIGHTFIELD, extent_of_bounds(bounds), has_levels)->patch = patch;
}

static Geometry *add_heightfield(Cache *cache, CacheKey key, const Shape *shape) {
    const Heightfield *field = &shape->heightfield;
    size_t most = (size_t)(field->rows / PATCH_CELLS + 1) * (size_t)(field->columns / PATCH_CELLS + 1);
    Geometry *geometry = add_geometry(cache, (CacheEntry){.key = key, .shape = shape}, most);
    for (int row = 0; row < field->rows - 1; row += PATCH_CELLS) {
        for (int column = 0; column < field->columns - 1; column += PATCH_CELLS) {
            add_patch(geometry, field, row, column);
        }
    }
    return geometry;
}

static Geometry *add_shape(Cache *cache, CacheKey key, const Shape *shape) {
    if (shape->type == SHAPE_HEIGHTFIELD) {
        return add_heightfield(cache, key, shape);
    }
    Geometry *geometry =
        add_geometry(cache, (CacheEntry){.key = key, .shape = shape->type == SHAPE_HULL ? shape : NULL}, 1);
    if (shape->type == SHAPE_HULL) {
        add_mesh(geometry, SHAPE_HULL, extent_of_bounds(shape->bounds), false);
    } else if (shape->type == SHAPE_PLANE || shape->type == SHAPE_BOX) {
        add_mesh(geometry, shape->type, (Extent){.half = {0.5f, 0.5f, 0.5f}}, false);
    } else if (shape->type == SHAPE_CYLINDER || shape->type == SHAPE_CONE) {
        add_mesh(geometry, shape->type, (Extent){.half = {1, 1, 0.5f}}, true);
    } else {
        float height = shape->type == SHAPE_CAPSULE ? shape->height / shape->radius : 0;
        add_mesh(geometry, shape->type, (Extent){.half = {1, 1, 1 + height / 2}}, true)->capsule_height =
            height;
    }
    return geometry;
}

Geometry *geometry_of_shape(Cache *cache, const Shape *shape, Vec3 *scale) {
    CacheKey key = {.variant = shape->type};
    *scale = vec3_make(1, 1, 1);
    if (shape->type == SHAPE_BOX) {
        *scale = shape->size;
    } else if (shape->type == SHAPE_CYLINDER || shape->type == SHAPE_CONE) {
        *scale = vec3_make(shape->radius, shape->radius, shape->height);
    } else if (shape->type == SHAPE_SPHERE || shape->type == SHAPE_CAPSULE) {
        *scale = vec3_make(shape->radius, shape->radius, shape->radius);
        float height = shape->type == SHAPE_CAPSULE ? shape->height / shape->radius : 0;
        memcpy(key.digest.bytes, &height, sizeof height);
    } else if (shape->type != SHAPE_PLANE) {
        memcpy(key.digest.bytes, &shape->hash, sizeof shape->hash);
    }
    Geometry *geometry = cache_find(cache, key);
    return geometry ? geometry : add_shape(cache, key, shape);
}

static bool is_simplified(const Mesh *mesh) {
    return mesh->type == SHAPE_MESH || mesh->type == SHAPE_HEIGHTFIELD;
}

static float mesh_radius(const Mesh *mesh) {
    return is_simplified(mesh) ? vec3_length(mesh->extent.half) : 1;
}

int mesh_choose_level(const Mesh *mesh, const Affine *transform, float tolerance) {
    int level = mesh->detail_levels - 1;
    if (level == 0) {
        return 0;
    }
    int curved_axes = mesh->type == SHAPE_CYLINDER || mesh->type == SHAPE_CONE ? 2 : 3;
    float scale = 0;
    for (int axis = 0; axis < curved_axes; axis++) {
        scale = MAX(scale, vec3_length(transform->axes[axis]));
    }
    float radius = mesh_radius(mesh) * scale;
    while (level > 0 && radius * level_tolerances[level] > tolerance) {
        level--;
    }
    return level;
}

static void fill_level(const Mesh *mesh, int level, MeshData *data) {
    const Shape *shape = mesh->geometry->entry.shape;
    if (level == MESH_SHORTCUT || mesh->type == SHAPE_PLANE) {
        (mesh->type == SHAPE_BOX ? mesh_data_box_corner : mesh_data_square)(data);
        return;
    }
    float tolerance = level_tolerances[level] * mesh_radius(mesh);
    switch (mesh->type) {
    case SHAPE_BOX:
        mesh_data_box(data);
        break;
    case SHAPE_CYLINDER:
        mesh_data_cylinder(data, tolerance);
        break;
    case SHAPE_CONE:
        mesh_data_cone(data, tolerance);
        break;
    case SHAPE_HULL:
        mesh_data_hull(data, shape->points.items, shape->points.count);
        break;
    case SHAPE_MESH:
        mesh_data_model_part(data, mesh->model, mesh->part);
        break;
    case SHAPE_HEIGHTFIELD:
        mesh_data_patch(data, &shape->heightfield, mesh->patch);
        break;
    default:
        mesh_data_capsule(data, mesh->capsule_height, tolerance);
    }
    if (level > 0 && is_simplified(mesh)) {
        mesh_data_simplify(data, tolerance);
    }
}

static void describe_attribute(GLuint attribute, GLint size, GLenum type, GLsizei stride, size_t offset) {
    gl.EnableVertexAttribArray(attribute);
    gl.VertexAttribPointer(attribute, size, type, type != GL_FLOAT, stride, gl_offset(offset));
}

static size_t fill_buffer(GLenum binding, GLuint *buffer, const void *bytes, size_t size) {
    gl.GenBuffers(1, buffer);
    gl.BindBuffer(binding, *buffer);
    gl.BufferData(binding, (GLsizeiptr)size, bytes, GL_STATIC_DRAW);
    return size;
}

static size_t upload_triangles(const MeshData *data, MeshLevel *level) {
    GLsizei stride = sizeof(ModelVertex);
    size_t bytes = fill_buffer(GL_ARRAY_BUFFER, &level->buffers[0], data->vertices.items,
                               data->vertices.count * sizeof(ModelVertex));
    describe_attribute(ATTRIBUTE_POSITION, 3, GL_FLOAT, stride, offsetof(ModelVertex, position));
    describe_attribute(ATTRIBUTE_NORMAL, 3, GL_FLOAT, stride, offsetof(ModelVertex, normal));
    describe_attribute(ATTRIBUTE_UV, 2, GL_FLOAT, stride, offsetof(ModelVertex, uv));
    describe_attribute(ATTRIBUTE_COLOR, 4, GL_UNSIGNED_BYTE, stride, offsetof(ModelVertex, color));
    if (data->details) {
        stride = sizeof(VertexDetail);
        bytes += fill_buffer(GL_ARRAY_BUFFER, &level->buffers[2], data->details,
                             data->vertices.count * sizeof(VertexDetail));
        describe_attribute(ATTRIBUTE_TANGENT, 4, GL_FLOAT, stride, offsetof(VertexDetail, tangent));
        describe_attribute(ATTRIBUTE_SECOND_UV, 2, GL_FLOAT, stride, offsetof(VertexDetail, second_uv));
    }
    level->index_count = (GLsizei)data->indices.count;
    return bytes + fill_buffer(GL_ELEMENT_ARRAY_BUFFER, &level->buffers[1], data->indices.items,
                               data->indices.count * sizeof(uint32_t));
}

static size_t upload_splats(const Mesh *mesh, MeshLevel *level) {
    PackedSplat *splats = splats_pack(mesh->model, mesh->extent);
    size_t bytes = fill_buffer(GL_TEXTURE_BUFFER, &level->buffers[0], splats,
                               mesh->model->vertex_count * sizeof *splats);
    free(splats);
    gl.GenTextures(1, &level->splats);
    texture_bind_to_edit(GL_TEXTURE_BUFFER, level->splats);
    gl.TexBuffer(GL_TEXTURE_BUFFER, GL_RGBA32UI, level->buffers[0]);
    level->index_count = 3 * (GLsizei)mesh->model->vertex_count;
    return bytes;
}

// Primitives are shared and few. Models and ground come in many pieces, whose copies would add up.
static bool is_small(const Mesh *mesh, const MeshData *data) {
    bool is_primitive = mesh->type != SHAPE_MESH && mesh->type != SHAPE_HEIGHTFIELD;
    size_t most = is_primitive ? SMALL_MESH_MAX_VERTICES : MAX_COPIED_MODEL_VERTICES;
    return !mesh_is_lines(mesh) && data->indices.count > 0 && data->vertices.count <= most;
}

static size_t keep_copy(const MeshData *data, SmallMesh *copy) {
    size_t index_bytes = data->indices.count * sizeof *copy->indices;
    *copy = (SmallMesh){NEW_ARRAY(Vec3, data->vertices.count), memory_copy(data->indices.items, index_bytes),
                        data->vertices.count, data->indices.count};
    for (size_t i = 0; i < copy->vertex_count; i++) {
        copy->positions[i] = data->vertices.items[i].position;
    }
    return copy->vertex_count * sizeof *copy->positions + index_bytes;
}

typedef struct LevelBuild {
    const Mesh *mesh;
    int level;
    MeshData *data;
} LevelBuild;

static void build_level(void *context) {
    LevelBuild *build = context;
    fill_level(build->mesh, build->level, build->data);
}

bool mesh_build_level(const Mesh *mesh, int level, MeshData *data) {
    return attempt_run(build_level, &(LevelBuild){mesh, level, data}, NULL, NULL);
}

static size_t make_triangles(const Mesh *mesh, int level, MeshLevel *built) {
    MeshData data = {0};
    size_t bytes = 0;
    if (mesh_build_level(mesh, level, &data)) {
        bytes = upload_triangles(&data, built);
        bytes += is_small(mesh, &data) ? keep_copy(&data, &built->copy) : 0;
    } else {
        gl_note_shortage();
    }
    mesh_data_free(&data);
    return bytes;
}

const MeshLevel *mesh_level(Mesh *mesh, int level) {
    MeshLevel *built = &mesh->levels[level];
    if (built->vertex_array) {
        return built;
    }
    gl.GenVertexArrays(1, &built->vertex_array);
    gl.BindVertexArray(built->vertex_array);
    mesh->geometry->entry.bytes +=
        mesh_is_splats(mesh) ? upload_splats(mesh, built) : make_triangles(mesh, level, built);
    return built;
}
