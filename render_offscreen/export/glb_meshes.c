#include "render_offscreen/export/glb_meshes.h"

#include "base/text.h"
#include "render_offscreen/export/glb_materials.h"
#include "sim/math/srgb.h"

enum {
    MODE_LINES = 1,
    MODE_TRIANGLES = 4,
    ROUND_SHAPE_LEVEL = 2 // of detail; about 50 sides
};

// Which attributes are written. It has no padding.
typedef struct Wanted {
    bool normals, uvs, second_uvs, colors, tangents, joints;
    uint16_t target_count;
} Wanted;

static Wanted attributes_for(const DrawMaterial *material, bool is_lines) {
    Wanted wanted = {.normals = !is_lines && !(material->variant & VARIANT_FACE_NORMALS),
                     .colors = (material->variant & VARIANT_VERTEX_COLORS) != 0,
                     .tangents = (material->variant & VARIANT_TANGENTS) != 0};
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        wanted.uvs |= material->maps[kind] != NULL;
        wanted.second_uvs |= material->mappings[kind] && material->mappings[kind]->uv_set == 1;
    }
    return wanted;
}

// Of `count` runs of `width` floats, which lie `stride` bytes apart. The caller frees them.
static float *gather(const void *first, size_t stride, size_t count, size_t width) {
    float *values = NEW_ARRAY(float, count *width);
    for (size_t i = 0; first && i < count; i++) {
        memcpy(values + i * width, (const char *)first + i * stride, width * sizeof(float));
    }
    return values;
}

// Frees `values`.
static void set_attribute(GlbFile *file, json_t *attributes, const char *name, float *values, size_t count,
                          size_t width) {
    int accessor = text_equal(name, "POSITION")
                       ? glb_add_bounded_accessor(file, values, count, width, GLB_VERTICES)
                       : glb_add_accessor(file, values, GLB_FLOAT, count, width, GLB_VERTICES);
    json_object_set_new(attributes, name, json_integer(accessor));
    free(values);
}

static float *make_unit(float *values, size_t count, size_t width) {
    for (size_t i = 0; i < count; i++) {
        Vec3 *direction = (Vec3 *)(values + i * width);
        Vec3 unit = vec3_normalize(*direction);
        *direction = vec3_length(unit) > 0.5f ? unit : vec3_make(0, 0, 1);
    }
    return values;
}

static float *linear_colors(const TreeMesh *mesh) {
    float *values = NEW_ARRAY(float, (size_t)4 * mesh->vertex_count);
    for (size_t i = 0; i < (size_t)4 * mesh->vertex_count; i++) {
        const ModelVertex *vertex = &mesh->vertices[i / 4];
        float level = (float)vertex->color[i % 4] / 255;
        values[i] = i % 4 < 3 ? srgb_to_linear(level) : level;
    }
    return values;
}

static void add_joints(GlbFile *file, const TreeMesh *mesh, json_t *attributes) {
    size_t count = mesh->vertex_count;
    uint16_t *joints = NEW_ARRAY(uint16_t, 4 * count);
    for (size_t set = 0; set < mesh->influences_a_vertex / 4; set++) {
        float *weights = NEW_ARRAY(float, 4 * count);
        for (size_t i = 0; i < 4 * count; i++) {
            Influence influence = mesh->influences[i / 4 * mesh->influences_a_vertex + 4 * set + i % 4];
            joints[i] = (uint16_t)influence.joint;
            weights[i] = influence.weight;
        }
        char *joints_name = text_format("JOINTS_%zu", set);
        char *weights_name = text_format("WEIGHTS_%zu", set);
        json_object_set_new(
            attributes, joints_name,
            json_integer(glb_add_accessor(file, joints, GLB_UNSIGNED_SHORT, count, 4, GLB_VERTICES)));
        set_attribute(file, attributes, weights_name, weights, count, 4);
        free(joints_name);
        free(weights_name);
    }
    free(joints);
}

static json_t *add_attributes(GlbFile *file, const TreeMesh *mesh, Wanted wanted) {
    const size_t size = sizeof(ModelVertex);
    const size_t detail_size = sizeof(VertexDetail);
    size_t count = mesh->vertex_count;
    json_t *attributes = json_object();
    set_attribute(file, attributes, "POSITION", gather(&mesh->vertices->position, size, count, 3), count, 3);
    if (wanted.normals) {
        set_attribute(file, attributes, "NORMAL",
                      make_unit(gather(&mesh->vertices->normal, size, count, 3), count, 3), count, 3);
    }
    if (wanted.tangents && mesh->details) {
        set_attribute(file, attributes, "TANGENT",
                      make_unit(gather(mesh->details, detail_size, count, 4), count, 4), count, 4);
    }
    if (wanted.uvs) {
        set_attribute(file, attributes, "TEXCOORD_0", gather(mesh->vertices->uv, size, count, 2), count, 2);
    }
    if (wanted.second_uvs && mesh->details) {
        set_attribute(file, attributes, "TEXCOORD_1", gather(mesh->details->second_uv, detail_size, count, 2),
                      count, 2);
    }
    if (wanted.colors) {
        set_attribute(file, attributes, "COLOR_0", linear_colors(mesh), count, 4);
    }
    if (wanted.joints) {
        add_joints(file, mesh, attributes);
    }
    return attributes;
}

// All of a node's primitives have as many, so one that lacks some gets zeros.
static json_t *add_targets(GlbFile *file, const TreeMesh *mesh, Wanted wanted) {
    size_t count = mesh->vertex_count;
    json_t *targets = wanted.target_count ? json_array() : NULL;
    for (size_t i = 0; i < wanted.target_count; i++) {
        const MorphOffset *offsets = i < mesh->target_count ? mesh->offsets + i * count : NULL;
        json_t *target = json_object();
        set_attribute(file, target, "POSITION", gather(offsets, sizeof *offsets, count, 3), count, 3);
        if (wanted.normals && offsets) {
            set_attribute(file, target, "NORMAL", gather(&offsets->normal, sizeof *offsets, count, 3), count,
                          3);
        }
        json_array_append_new(targets, target);
    }
    return targets;
}

// All that the accessors of a primitive depend on. It has no padding.
typedef struct GeometryKey {
    const void *source;
    Wanted wanted;
    Affine baked; // zeroed unless the vertices are transformed
} GeometryKey;

// Gives the index of a primitive with no material, in a list that glb_file_write leaves out; or -1 for
// lack of memory.
static int add_geometry(GlbFile *file, const GeometryKey *key, const TreeMesh *mesh, int mode) {
    const size_t most_bytes_a_vertex = 4 * (sizeof(float) + sizeof(uint16_t)); // its weights and joints
    if (!glb_has_room(file, mesh->vertex_count * most_bytes_a_vertex)) {
        return -1;
    }
    json_t *attributes = add_attributes(file, mesh, key->wanted);
    json_t *targets = add_targets(file, mesh, key->wanted);
    int indices = glb_add_accessor(file, mesh->indices, GLB_UNSIGNED_INT, mesh->index_count, 1, GLB_INDICES);
    json_t *primitive = json_pack("{so so* si si}", "attributes", attributes, "targets", targets, "indices",
                                  indices, "mode", mode);
    return glb_remember(file, "geometry", key, sizeof *key, glb_append(file, GLB_SCRATCH_LIST, primitive));
}

static json_t *paint(const GlbFile *file, int geometry, int material) {
    json_t *primitive = json_copy(glb_item(file, GLB_SCRATCH_LIST, geometry));
    json_object_set_new(primitive, "material", json_integer(material));
    return primitive;
}

json_t *glb_tree_primitive(GlbFile *file, const TreeMesh *mesh, const TreeNode *node,
                           const DrawMaterial *material, const float color[4]) {
    GeometryKey key = {mesh, attributes_for(material, false)};
    key.wanted.joints = node->skin != TREE_NONE;
    key.wanted.target_count = (uint16_t)node->weight_count;
    int geometry = glb_recall(file, "geometry", &key, sizeof key);
    geometry = geometry >= 0 ? geometry : add_geometry(file, &key, mesh, MODE_TRIANGLES);
    return geometry >= 0 ? paint(file, geometry, glb_add_material(file, material, color)) : json_object();
}

// As surface.glsl does for the key `tile`.
static void project_texture(ModelVertex *vertex, const Affine *transform) {
    Vec3 scale = {vec3_length(transform->axes[0]), vec3_length(transform->axes[1]),
                  vec3_length(transform->axes[2])};
    Vec3 at = vec3_multiply(vertex->position, scale);
    Vec3 normal = {vertex->normal.x / scale.x, vertex->normal.y / scale.y, vertex->normal.z / scale.z};
    Vec3 facing = vec3_abs(normal);
    bool is_level = facing.z >= MAX(facing.x, facing.y);
    vertex->uv[0] = is_level              ? at.x
                    : facing.x > facing.y ? at.y * copysignf(1, normal.x)
                                          : -at.x * copysignf(1, normal.y);
    vertex->uv[1] = is_level ? -at.y : -at.z;
}

static void bake(MeshData *data, const Affine *transform, bool is_tiled, bool is_lines) {
    for (size_t i = 0; i < data->vertices.count && is_tiled; i++) {
        project_texture(&data->vertices.items[i], transform);
    }
    model_vertices_transform(transform, data->vertices.count, data->vertices.items, data->details);
    for (size_t i = 0; i < data->indices.count && !is_lines && affine_mirrors(transform); i += 3) {
        uint32_t first = data->indices.items[i];
        data->indices.items[i] = data->indices.items[i + 1];
        data->indices.items[i + 1] = first;
    }
}

static void build_plane(MeshData *data, float reach) {
    for (int i = 0; i < 4; i++) {
        Vec3 corner = {i & 1 ? reach : -reach, i & 2 ? reach : -reach, 0};
        mesh_data_add_vertex(data, corner, vec3_make(0, 0, 1), corner.x, -corner.y);
    }
    mesh_data_add_triangle(data, 0, 1, 3);
    mesh_data_add_triangle(data, 0, 3, 2);
}

static int add_item_geometry(GlbFile *file, const GeometryKey *key, const DrawBatch *batch, bool is_baked,
                             float plane_reach) {
    const Mesh *mesh = batch->mesh;
    MeshData data = {0};
    if (mesh->type == SHAPE_PLANE) {
        build_plane(&data, plane_reach);
    } else {
        bool is_round =
            mesh->detail_levels > 1 && mesh->type != SHAPE_MESH && mesh->type != SHAPE_HEIGHTFIELD;
        if (!mesh_build_level(mesh, is_round ? ROUND_SHAPE_LEVEL : 0, &data)) {
            file->is_short_of_memory = true;
            mesh_data_free(&data);
            return -1;
        }
    }
    if (is_baked) {
        bake(&data, &key->baked, (batch->material.variant & VARIANT_TILED) != 0, mesh_is_lines(mesh));
    }
    TreeMesh view = {data.vertices.items, data.details, (uint32_t)data.vertices.count, data.indices.items,
                     (uint32_t)data.indices.count};
    int geometry = view.index_count
                       ? add_geometry(file, key, &view, mesh_is_lines(mesh) ? MODE_LINES : MODE_TRIANGLES)
                       : -1;
    mesh_data_free(&data);
    return geometry;
}

static bool is_sheared(const Affine *transform) {
    for (int axis = 0; axis < 3; axis++) {
        if (fabsf(vec3_dot(vec3_normalize(transform->axes[axis]),
                           vec3_normalize(transform->axes[(axis + 1) % 3]))) > 1e-4f) {
            return true;
        }
    }
    return false;
}

// A node cannot shear, and glTF cannot project a texture, so those are baked into a mesh of the item's own.
GlbShown glb_add_item(GlbFile *file, const DrawBatch *batch, const DrawItem *item, float plane_reach) {
    bool is_baked = is_sheared(&item->transform) || batch->material.variant & VARIANT_TILED;
    GeometryKey key = {batch->mesh, attributes_for(&batch->material, mesh_is_lines(batch->mesh))};
    GlbShown shown = {-1, node_transform_of(&item->transform)};
    if (!glb_has_room(file, 0)) {
        return shown;
    }
    if (is_baked) {
        memcpy(key.baked.axes, item->transform.axes, sizeof key.baked.axes);
        shown.transform = (NodeTransform){item->transform.origin, quat_identity(), {1, 1, 1}};
    }
    int geometry = glb_recall(file, "geometry", &key, sizeof key);
    geometry = geometry >= 0 ? geometry : add_item_geometry(file, &key, batch, is_baked, plane_reach);
    if (geometry < 0) {
        return shown;
    }
    int pair[2] = {geometry, glb_add_material(file, &batch->material, item->color)};
    shown.mesh = glb_recall(file, "mesh", pair, sizeof pair);
    if (shown.mesh < 0) {
        json_t *mesh = json_pack("{s[o]}", "primitives", paint(file, pair[0], pair[1]));
        shown.mesh = glb_remember(file, "mesh", pair, sizeof pair, glb_append(file, "meshes", mesh));
    }
    return shown;
}
