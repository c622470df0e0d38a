// Poses a model's tree: samples and blends clips, then places the vertices. The equations are those of the
// glTF 2.0 specification, sections 3.7.2 and 3.7.3 and appendix C.
//
//     TreePose pose = tree_pose_create(tree);
//     tree_pose_blend(&pose, samples, count);
//     tree_pose_compose(&pose, NULL);
//     tree_place_vertices(tree, pose.transforms, pose.weights, vertices, details);
//     tree_pose_free(&pose);
#pragma once

#include "sim/assets/model_tree.h"

typedef struct TreePose {
    const ModelTree *tree;
    NodeTransform *locals; // of each node, in its parent's frame
    float *weights;
    Affine *transforms; // from each node's frame to the model's, once composed
} TreePose;

// Leaves out any shear.
NodeTransform node_transform_of(const Affine *transform);

// At rest.
TreePose tree_pose_create(const ModelTree *tree);
void tree_pose_free(TreePose *pose);

typedef struct ClipSample {
    const Clip *clip;
    float time; // seconds; before the first key and after the last, that key holds
    float weight;
} ClipSample;

// Sets whatever the clip moves, and leaves the rest.
void tree_pose_apply(TreePose *pose, const Clip *clip, float time);
// Takes a pose at rest to the weighted mean of the samples. Where a clip has no channel it counts as the rest
// pose, which also makes up weights that add to less than 1.
void tree_pose_blend(TreePose *pose, const ClipSample *samples, size_t count);
// Fills in `transforms`. `pinned` is NULL, or has for each node NULL or the transform that it must take, to
// which its local one is then set.
void tree_pose_compose(TreePose *pose, const Affine *const *pinned);

// In place. `details` may be NULL.
void model_vertices_transform(const Affine *transform, size_t count, ModelVertex *vertices,
                              VertexDetail *details);
// Morphs, skins and transforms one piece's vertices. `details` may be NULL.
void tree_place_piece(const ModelTree *tree, TreePiece piece, const Affine *transforms, const float *weights,
                      ModelVertex *vertices, VertexDetail *details);
// The same for all pieces, one after another.
void tree_place_vertices(const ModelTree *tree, const Affine *transforms, const float *weights,
                         ModelVertex *vertices, VertexDetail *details);
// Writes a piece's triangles so that they turn anticlockwise once placed, with `first_vertex` added.
void tree_piece_indices(const ModelTree *tree, TreePiece piece, const Affine *transforms,
                        uint32_t first_vertex, uint32_t *indices);
// The same for all pieces, one after another.
void tree_place_indices(const ModelTree *tree, const Affine *transforms, uint32_t *indices);
