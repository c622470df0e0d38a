// A glTF file's scene as its author built it: nodes, the meshes that they show, skins and animation clips.
// A Model with a `tree` has its flat arrays made from this, in the rest pose.
//
// Stored models hold the structs that have no pointers as they lie in memory.
#pragma once

#include "sim/assets/model.h"
#include "sim/math/affine.h"

#define TREE_NONE UINT32_MAX

typedef struct NodeTransform {
    Vec3 translation;
    Quat rotation;
    Vec3 scale;
} NodeTransform;

typedef struct TreeNode {
    uint32_t parent; // an earlier node, or TREE_NONE
    NodeTransform rest;
    uint32_t has_matrix; // then `matrix` replaces `rest`, and no clip moves the node
    Affine matrix;
    uint32_t skin;                       // or TREE_NONE
    uint32_t first_weight, weight_count; // its morph weights, among the tree's
} TreeNode;

typedef struct Influence {
    uint32_t joint; // of the node's skin
    float weight;
} Influence;

typedef struct MorphOffset {
    Vec3 position, normal;
} MorphOffset;

// What glTF calls a primitive: triangles of one material, in the frame of whichever node shows them.
typedef struct TreeMesh {
    const ModelVertex *vertices;
    const VertexDetail *details; // or NULL
    uint32_t vertex_count;
    const uint32_t *indices;
    uint32_t index_count;
    const Influence *influences; // so many for each vertex, with weights that add up to 1
    uint32_t influences_a_vertex;
    const MorphOffset *offsets; // for each target, one a vertex
    uint32_t target_count;
    uint32_t material;
    bool is_faceted, has_tangents; // as in ModelPart
} TreeMesh;

// A mesh that a node shows. The model's vertices and triangles are those of its pieces, in order.
typedef struct TreePiece {
    uint32_t node, mesh;
} TreePiece;

typedef struct SkinJoint {
    uint32_t node;
    Affine inverse_bind;
} SkinJoint;

typedef struct Skin {
    const SkinJoint *joints;
    uint32_t joint_count;
} Skin;

typedef enum ChannelPath {
    CHANNEL_TRANSLATION,
    CHANNEL_ROTATION,
    CHANNEL_SCALE,
    CHANNEL_WEIGHTS
} ChannelPath;

typedef enum Interpolation {
    INTERPOLATION_LINEAR,
    INTERPOLATION_STEP,
    INTERPOLATION_CUBIC // each key has an incoming tangent, a value and an outgoing tangent
} Interpolation;

typedef struct ClipChannel {
    uint32_t node;
    ChannelPath path;
    Interpolation interpolation;
    const float *times; // seconds, never falling; at least one
    uint32_t key_count;
    const float *values;
    uint32_t value_count;
} ClipChannel;

typedef struct Clip {
    const char *name; // no two are the same
    const ClipChannel *channels;
    uint32_t channel_count;
    float duration; // the time of its last key
} Clip;

typedef struct ModelTree {
    const TreeNode *nodes;
    const char *const *node_names; // no two are the same
    uint32_t node_count;
    const float *weights; // at rest
    uint32_t weight_count;
    const ModelMaterial *materials;
    uint32_t material_count;
    const TreeMesh *meshes;
    uint32_t mesh_count;
    const TreePiece *pieces;
    uint32_t piece_count;
    const Skin *skins;
    uint32_t skin_count;
    const Clip *clips;
    uint32_t clip_count;

    // These follow from the rest, for each node.
    const Affine *rest_transforms; // from its frame to the model's
    const bool *shows_mesh;
} ModelTree;

// The numbers in one value of a channel.
static inline uint32_t channel_width(const ModelTree *tree, const ClipChannel *channel) {
    if (channel->path == CHANNEL_WEIGHTS) {
        return tree->nodes[channel->node].weight_count;
    }
    return channel->path == CHANNEL_ROTATION ? 4 : 3;
}
