// Makes a model's flat arrays from its stored tree. Recordings hold only the tree, so the positions that this
// gives are part of the stored format: colliders and state hashes are made from them.
#include "base/memory_reserve.h"
#include "sim/assets/geometry.h"
#include "sim/assets/record.h"
#include "sim/assets/tree_codec.h"
#include "sim/assets/tree_pose.h"

static void *allocate(AssetRecord *record, size_t count, size_t size) {
    record->decoded_size += count * size;
    return arena_allocate(&record->arena, count, size);
}

static void survey_nodes(AssetRecord *record, ModelTree *tree) {
    TreePose pose = tree_pose_create(tree);
    tree_pose_compose(&pose, NULL);
    tree->rest_transforms = memcpy(allocate(record, tree->node_count, sizeof(Affine)), pose.transforms,
                                   tree->node_count * sizeof(Affine));
    tree_pose_free(&pose);
    bool *shows_mesh = allocate(record, tree->node_count, sizeof *shows_mesh);
    for (uint32_t i = 0; i < tree->piece_count; i++) {
        shows_mesh[tree->pieces[i].node] = true;
    }
    tree->shows_mesh = shows_mesh;
}

static bool are_drawn_alike(const TreeMesh *a, const TreeMesh *b) {
    return a->material == b->material && a->is_faceted == b->is_faceted && a->has_tangents == b->has_tangents;
}

// Fills in the indices, the parts and the counts.
static void join_pieces(const ModelTree *tree, Model *model, uint32_t *indices, ModelPart *parts) {
    const TreeMesh *previous = NULL;
    for (const TreePiece *piece = tree->pieces; piece < tree->pieces + tree->piece_count; piece++) {
        const TreeMesh *mesh = &tree->meshes[piece->mesh];
        if (!previous || !are_drawn_alike(mesh, previous)) {
            parts[model->part_count++] = (ModelPart){model->index_count, 0, tree->materials[mesh->material],
                                                     mesh->is_faceted, mesh->has_tangents};
        }
        parts[model->part_count - 1].index_count += mesh->index_count;
        model->index_count += mesh->index_count;
        model->vertex_count += mesh->vertex_count;
        previous = mesh;
    }
    tree_place_indices(tree, tree->rest_transforms, indices);
    model->indices = indices;
    model->parts = parts;
}

bool tree_model_decode(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, Model *model,
                       Error *error) {
    ModelTree *tree = tree_decode(&record->asset, cursor, &record->arena);
    if (!tree || tree->piece_count == 0) {
        return asset_damaged(error);
    }
    uint64_t index_count = 0;
    uint64_t vertex_count = 0;
    size_t part_count = 0;
    bool has_details = false;
    for (uint32_t i = 0; i < tree->piece_count; i++) {
        const TreeMesh *mesh = &tree->meshes[tree->pieces[i].mesh];
        index_count += mesh->index_count;
        vertex_count += mesh->vertex_count;
        part_count += i == 0 || !are_drawn_alike(mesh, &tree->meshes[tree->pieces[i - 1].mesh]);
        has_details |= mesh->details != NULL;
    }
    size_t vertex_size = sizeof(ModelVertex) + (has_details ? sizeof(VertexDetail) : 0);
    size_t bytes = vertex_count * vertex_size + index_count * sizeof(uint32_t);
    // Twice that, since finding whether it is closed takes up to as much again.
    if (!model_check_triangle_count(index_count / 3, limits, error) ||
        !memory_check_large(2 * bytes, error)) {
        return false;
    }
    survey_nodes(record, tree);
    *model = (Model){.up = UP_Y, .tree = tree};
    join_pieces(tree, model, allocate(record, index_count, sizeof(uint32_t)),
                allocate(record, part_count, sizeof(ModelPart)));
    ModelVertex *vertices = allocate(record, model->vertex_count, sizeof *vertices);
    VertexDetail *details = has_details ? allocate(record, model->vertex_count, sizeof *details) : NULL;
    tree_place_vertices(tree, tree->rest_transforms, tree->weights, vertices, details);
    model->vertices = vertices;
    model->details = details;
    model->is_closed = geometry_is_closed(model);
    model->shape_hash = geometry_shape_hash(model);
    return true;
}
