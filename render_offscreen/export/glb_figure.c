#include "render_offscreen/export/glb_figure.h"

#include "base/text.h"
#include "render_offscreen/export/glb_meshes.h"
#include "render_offscreen/scene/model_pose.h"

static int add_skin(GlbFile *file, const Skin *skin, int first_node) {
    float(*matrices)[4][4] = memory_zeroed(skin->joint_count, sizeof *matrices);
    json_t *joints = json_array();
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        const Affine *inverse_bind = &skin->joints[i].inverse_bind;
        for (int column = 0; column < 4; column++) {
            memcpy(matrices[i][column], column < 3 ? &inverse_bind->axes[column] : &inverse_bind->origin,
                   sizeof(Vec3));
        }
        matrices[i][3][3] = 1;
        json_array_append_new(joints, json_integer(first_node + (int)skin->joints[i].node));
    }
    int accessor = glb_add_accessor(file, matrices, GLB_FLOAT, skin->joint_count, 16, 0);
    free(matrices);
    return glb_append(file, "skins", json_pack("{so si}", "joints", joints, "inverseBindMatrices", accessor));
}

// For each node, a list of its primitives or NULL. The caller frees the array.
static json_t **list_primitives(GlbFile *file, const ModelTree *tree, const RenderScene *scene,
                                const DrawItem *item) {
    json_t **lists = NEW_ARRAY(json_t *, tree->node_count);
    uint32_t first_index = 0;
    for (const TreePiece *piece = tree->pieces; piece < tree->pieces + tree->piece_count; piece++) {
        const ModelPart *part = render_scene_batch(scene, item)->mesh->part;
        item += first_index == part->first_index + part->index_count;
        const TreeMesh *mesh = &tree->meshes[piece->mesh];
        lists[piece->node] = lists[piece->node] ? lists[piece->node] : json_array();
        json_array_append_new(lists[piece->node],
                              glb_tree_primitive(file, mesh, &tree->nodes[piece->node],
                                                 &render_scene_batch(scene, item)->material, item->color));
        first_index += mesh->index_count;
    }
    return lists;
}

// Takes `primitives`, and gives the node that shows them. A skinned mesh belongs at the top of the scene.
static int attach_mesh(GlbFile *file, const ModelTree *tree, uint32_t index, int first_node,
                       json_t *primitives) {
    const TreeNode *node = &tree->nodes[index];
    int holder = first_node + (int)index;
    if (json_has(json_object_get(json_array_get(primitives, 0), "attributes"), "JOINTS_0")) {
        holder = glb_add_node(file, -1, tree->node_names[index],
                              (NodeTransform){.rotation.w = 1, .scale = {1, 1, 1}});
        int key[2] = {first_node, (int)node->skin};
        int skin = glb_recall(file, "skin", key, sizeof key);
        skin = skin >= 0 ? skin
                         : glb_remember(file, "skin", key, sizeof key,
                                        add_skin(file, &tree->skins[node->skin], first_node));
        json_object_set_new(glb_item(file, "nodes", holder), "skin", json_integer(skin));
    }
    int mesh = glb_append(file, "meshes", json_pack("{so}", "primitives", primitives));
    json_object_set_new(glb_item(file, "nodes", holder), "mesh", json_integer(mesh));
    return holder;
}

Figure figure_add(GlbFile *file, Tracks *tracks, int parent, const RenderScene *scene,
                  const DrawItem *items) {
    const Model *model = render_scene_batch(scene, items)->mesh->model;
    const ModelTree *tree = model->tree;
    Figure figure = {model, items->clip ? text_copy(items->clip) : NULL, items->transform, tracks->count,
                     NEW_ARRAY(size_t, tree->node_count)};
    int root = glb_add_node(file, parent, NULL, node_transform_of(&figure.transform));
    int first_node = root + 1;
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const TreeNode *node = &tree->nodes[i];
        int own_parent = node->parent == TREE_NONE ? root : first_node + (int)node->parent;
        tracks_add_transform(tracks, glb_add_node(file, own_parent, tree->node_names[i], node->rest));
    }
    json_t **primitives = list_primitives(file, tree, scene, items);
    for (uint32_t i = 0; i < tree->node_count; i++) {
        int holder = primitives[i] ? attach_mesh(file, tree, i, first_node, primitives[i]) : -1;
        uint32_t weight_count = holder >= 0 ? tree->nodes[i].weight_count : 0;
        figure.weight_tracks[i] =
            weight_count ? tracks_add(tracks, holder, CHANNEL_WEIGHTS, weight_count) : SIZE_MAX;
    }
    free(primitives);
    return figure;
}

void figure_add_keys(const Figure *figure, Tracks *tracks, const Snapshot *snapshot, const BodyState *state,
                     float time) {
    const ModelTree *tree = figure->model->tree;
    Affine body = affine_from_pose(state ? state->pose : pose_identity());
    TreePose pose;
    if (!model_pose_find(
            snapshot,
            &(ShownModel){figure->model, state, figure->clip, affine_compose(&body, &figure->transform)},
            &pose)) {
        pose = tree_pose_create(tree);
    }
    for (size_t i = 0; i < tree->node_count; i++) {
        tracks_add_transform_key(&tracks->items[figure->first_track + 3 * i], time, pose.locals[i]);
        if (figure->weight_tracks[i] != SIZE_MAX) {
            track_add_key(&tracks->items[figure->weight_tracks[i]], time,
                          pose.weights + tree->nodes[i].first_weight);
        }
    }
    tree_pose_free(&pose);
}

void figure_free(Figure *figure) {
    free(figure->clip);
    free(figure->weight_tracks);
}
