#include "sim/assets/model_nodes.h"

#include "base/text.h"
#include "sim/assets/record.h"
#include "sim/assets/tree_codec.h"
#include "sim/assets/tree_pose.h"

bool model_find_node(const Model *model, const char *name, uint32_t *node, Error *error) {
    const ModelTree *tree = model->tree;
    if (!tree) {
        return error_set(error, ERROR_INVALID, "only a glTF 2.0 file has nodes");
    }
    for (*node = 0; *node < tree->node_count; (*node)++) {
        if (text_equal(tree->node_names[*node], name)) {
            return true;
        }
    }
    Suggestion suggestion = {.word = name};
    for (uint32_t i = 0; i < tree->node_count && error; i++) {
        suggestion_offer(&suggestion, tree->node_names[i]);
    }
    return suggestion_fail(&suggestion, ERROR_INVALID, "node", error);
}

const Clip *model_find_clip(const Model *model, const char *name, Error *error) {
    uint32_t count = model->tree ? model->tree->clip_count : 0;
    for (uint32_t i = 0; i < count; i++) {
        if (text_equal(model->tree->clips[i].name, name)) {
            return &model->tree->clips[i];
        }
    }
    Suggestion suggestion = {.word = name};
    for (uint32_t i = 0; i < count && error; i++) {
        suggestion_offer(&suggestion, model->tree->clips[i].name);
    }
    suggestion_fail(&suggestion, ERROR_INVALID, "clip", error);
    return NULL;
}

bool model_check_clips(const Model *model, const char *pattern, Error *error) {
    for (uint32_t i = 0; model->tree && i < model->tree->clip_count; i++) {
        if (text_matches(model->tree->clips[i].name, pattern)) {
            return true;
        }
    }
    return model_find_clip(model, pattern, error) != NULL;
}

bool model_node_has_mesh(const Model *model, uint32_t node) {
    return model->tree->shows_mesh[node];
}

static bool has_area(const TreeMesh *mesh, const Affine *transform) {
    for (const uint32_t *face = mesh->indices; face < mesh->indices + mesh->index_count; face += 3) {
        Vec3 corner = mesh->vertices[face[0]].position;
        Vec3 first = affine_direction(transform, vec3_sub(mesh->vertices[face[1]].position, corner));
        Vec3 second = affine_direction(transform, vec3_sub(mesh->vertices[face[2]].position, corner));
        if (vec3_length(vec3_cross(first, second)) > 1e-6f * vec3_length(first) * vec3_length(second)) {
            return true;
        }
    }
    return false;
}

bool *model_find_surfaces(const Model *model) {
    const ModelTree *tree = model->tree;
    Affine identity = affine_identity();
    bool *found = NEW_ARRAY(bool, tree->node_count);
    for (const TreePiece *piece = tree->pieces; piece < tree->pieces + tree->piece_count; piece++) {
        bool is_skinned = tree->nodes[piece->node].skin != TREE_NONE;
        found[piece->node] |= has_area(&tree->meshes[piece->mesh],
                                       is_skinned ? &identity : &tree->rest_transforms[piece->node]);
    }
    return found;
}

Pose model_node_pose(const Model *model, uint32_t node, ModelPlacement placement) {
    ModelTransform transform = model_transform(model, placement);
    Pose pose = affine_pose(&model->tree->rest_transforms[node]);
    Quat turned =
        quat_multiply(quat_multiply(transform.rotation, pose.rotation), quat_conjugate(transform.rotation));
    return (Pose){model_transform_point(&transform, pose.position), quat_normalize(turned)};
}

// A tree of one node, while it is put together.
typedef struct Excerpt {
    const ModelTree *whole;
    Affine *transforms; // from each node's frame to the excerpt's
    ARRAY(TreeMesh) meshes;
    ARRAY(TreePiece) pieces;
    ARRAY(ModelMaterial) materials;
    uint32_t latest_material; // of the whole
    AssetSet images;
    Arena arena;
} Excerpt;

static void add_material(Excerpt *excerpt, uint32_t index) {
    ModelMaterial material = excerpt->whole->materials[index];
    if (material.physical) {
        PhysicalMaterial *physical = arena_allocate(&excerpt->arena, 1, sizeof *physical);
        *physical = *material.physical;
        for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
            physical->mappings[kind].image_number =
                asset_number_texture(&excerpt->images, material.maps[kind]);
        }
        material.physical = physical;
    }
    ARRAY_PUSH(&excerpt->materials, material);
    excerpt->latest_material = index;
}

static void add_piece(Excerpt *excerpt, TreePiece piece) {
    const ModelTree *whole = excerpt->whole;
    TreeMesh mesh = whole->meshes[piece.mesh];
    if (mesh.material != excerpt->latest_material) {
        add_material(excerpt, mesh.material);
    }
    ModelVertex *vertices = arena_allocate(&excerpt->arena, mesh.vertex_count, sizeof *vertices);
    VertexDetail *details =
        mesh.details ? arena_allocate(&excerpt->arena, mesh.vertex_count, sizeof *details) : NULL;
    uint32_t *indices = arena_allocate(&excerpt->arena, mesh.index_count, sizeof *indices);
    tree_place_piece(whole, piece, excerpt->transforms, whole->weights, vertices, details);
    tree_piece_indices(whole, piece, whole->rest_transforms, 0, indices);
    mesh.vertices = vertices;
    mesh.details = details;
    mesh.indices = indices;
    mesh.influences_a_vertex = mesh.target_count = 0;
    mesh.material = (uint32_t)excerpt->materials.count - 1;
    ARRAY_PUSH(&excerpt->pieces, (TreePiece){0, (uint32_t)excerpt->meshes.count});
    ARRAY_PUSH(&excerpt->meshes, mesh);
}

// Rounds to 20 bits of the longest component.
static Vec3 round_axis(Vec3 axis) {
    int exponent = 0;
    frexpf(MAX(fabsf(axis.x), MAX(fabsf(axis.y), fabsf(axis.z))), &exponent);
    float step = ldexpf(1, exponent - 20);
    return vec3_make(roundf(axis.x / step) * step, roundf(axis.y / step) * step,
                     roundf(axis.z / step) * step);
}

static void add_pieces(Excerpt *excerpt, const Model *model, uint32_t node) {
    const ModelTree *whole = excerpt->whole;
    bool takes_children = !model_node_has_mesh(model, node);
    Affine to_node = affine_from_pose(pose_invert(affine_pose(&whole->rest_transforms[node])));
    bool *is_taken = arena_allocate(&excerpt->arena, whole->node_count, sizeof *is_taken);
    excerpt->transforms = arena_allocate(&excerpt->arena, whole->node_count, sizeof(Affine));
    for (uint32_t i = 0; i < whole->node_count; i++) {
        uint32_t parent = whole->nodes[i].parent;
        is_taken[i] = i == node || (takes_children && parent != TREE_NONE && is_taken[parent]);
        excerpt->transforms[i] = affine_compose(&to_node, &whole->rest_transforms[i]);
    }
    // Without the rounding errors of its pose, nodes that show one mesh at one scale share one asset.
    Affine *own = &excerpt->transforms[node];
    *own = (Affine){{round_axis(own->axes[0]), round_axis(own->axes[1]), round_axis(own->axes[2])}};
    for (uint32_t i = 0; i < whole->piece_count; i++) {
        if (is_taken[whole->pieces[i].node]) {
            add_piece(excerpt, whole->pieces[i]);
        }
    }
}

static const TreeNode lone_node = {
    .parent = TREE_NONE, .rest = {.rotation = {0, 0, 0, 1}, .scale = {1, 1, 1}}, .skin = TREE_NONE};

static const Asset *store(const Excerpt *excerpt, AssetLibrary *library, const Asset *model, const char *name,
                          Error *error) {
    ModelTree tree = {.nodes = &lone_node,
                      .node_names = (const char *[]){""}, // as no file's node is
                      .node_count = 1,
                      .materials = excerpt->materials.items,
                      .material_count = (uint32_t)excerpt->materials.count,
                      .meshes = excerpt->meshes.items,
                      .mesh_count = (uint32_t)excerpt->meshes.count,
                      .pieces = excerpt->pieces.items,
                      .piece_count = (uint32_t)excerpt->pieces.count};
    Buffer bytes = {0};
    tree_encode(&tree, &bytes);
    asset_put_dependencies(&bytes, excerpt->images.items, excerpt->images.count);
    char *full_name = text_format("%s (%s)", model->name, name);
    const Asset *asset = asset_build(library, ASSET_MODEL, full_name, &bytes, &excerpt->images, error);
    free(full_name);
    return asset;
}

const Asset *model_asset_of_node(AssetLibrary *library, const Asset *model, const char *name, Error *error) {
    const ModelTree *tree = model->model->tree;
    if (tree && tree->node_count == 1 && !*tree->node_names[0]) {
        return asset_retain(model);
    }
    uint32_t node = 0;
    if (!model_find_node(model->model, name, &node, error)) {
        error_prefix(error, "%s", model->name);
        return NULL;
    }
    Excerpt excerpt = {.whole = tree, .latest_material = TREE_NONE};
    add_pieces(&excerpt, model->model, node);
    const Asset *asset = NULL;
    if (excerpt.pieces.count > 0) {
        asset = store(&excerpt, library, model, name, error);
    } else {
        error_set(error, ERROR_INVALID, "%s: the node \"%s\" has no mesh, and none under it", model->name,
                  name);
    }
    ARRAY_FREE(&excerpt.meshes);
    ARRAY_FREE(&excerpt.pieces);
    ARRAY_FREE(&excerpt.materials);
    asset_set_free(&excerpt.images);
    arena_free(&excerpt.arena);
    return asset;
}
