#include "sim/assets/tree_pose.h"

NodeTransform node_transform_of(const Affine *transform) {
    Pose pose = affine_pose(transform);
    Affine rigid = affine_from_pose(pose);
    Vec3 scale = {vec3_dot(rigid.axes[0], transform->axes[0]), vec3_dot(rigid.axes[1], transform->axes[1]),
                  vec3_dot(rigid.axes[2], transform->axes[2])};
    return (NodeTransform){pose.position, pose.rotation, scale};
}

TreePose tree_pose_create(const ModelTree *tree) {
    TreePose pose = {tree, NEW_ARRAY(NodeTransform, tree->node_count), NEW_ARRAY(float, tree->weight_count),
                     NEW_ARRAY(Affine, tree->node_count)};
    for (uint32_t i = 0; i < tree->node_count; i++) {
        const TreeNode *node = &tree->nodes[i];
        pose.locals[i] = node->has_matrix ? node_transform_of(&node->matrix) : node->rest;
    }
    memcpy(pose.weights, tree->weights, tree->weight_count * sizeof(float));
    return pose;
}

void tree_pose_free(TreePose *pose) {
    free(pose->locals);
    free(pose->weights);
    free(pose->transforms);
}

// The last key that is no later than `time`, or the first.
static uint32_t find_key(const ClipChannel *channel, float time) {
    uint32_t low = 0;
    for (uint32_t high = channel->key_count; high - low > 1;) {
        uint32_t middle = low + (high - low) / 2;
        *(channel->times[middle] <= time ? &low : &high) = middle;
    }
    return low;
}

// Hermite's spline. `key` points at a key's incoming tangent.
static void interpolate_cubic(const float *key, size_t width, float t, float span, float *value) {
    const float *start = key + width;
    const float *start_slope = key + 2 * width;
    const float *end_slope = key + 3 * width;
    const float *end = key + 4 * width;
    float rise = t * t * (3 - 2 * t);
    for (size_t i = 0; i < width; i++) {
        float slopes = t * (1 - t) * ((1 - t) * start_slope[i] - t * end_slope[i]);
        value[i] = (1 - rise) * start[i] + rise * end[i] + span * slopes;
    }
}

static void sample_channel(const ClipChannel *channel, size_t width, float time, float *value) {
    bool is_cubic = channel->interpolation == INTERPOLATION_CUBIC;
    uint32_t key = find_key(channel, time);
    const float *values = channel->values + key * width * (is_cubic ? 3 : 1);
    if (channel->interpolation == INTERPOLATION_STEP || key + 1 == channel->key_count ||
        time <= channel->times[key]) {
        memcpy(value, is_cubic ? values + width : values, width * sizeof *value);
        return;
    }
    float span = channel->times[key + 1] - channel->times[key];
    float fraction = (time - channel->times[key]) / span;
    if (is_cubic) {
        interpolate_cubic(values, width, fraction, span, value);
    } else if (channel->path == CHANNEL_ROTATION) {
        *(Quat *)value = quat_slerp(((const Quat *)values)[0], ((const Quat *)values)[1], fraction);
    } else {
        for (size_t i = 0; i < width; i++) {
            value[i] = values[i] + (values[width + i] - values[i]) * fraction;
        }
    }
}

void tree_pose_apply(TreePose *pose, const Clip *clip, float time) {
    for (const ClipChannel *channel = clip->channels; channel < clip->channels + clip->channel_count;
         channel++) {
        NodeTransform *local = &pose->locals[channel->node];
        float *targets[] = {[CHANNEL_TRANSLATION] = &local->translation.x,
                            [CHANNEL_ROTATION] = &local->rotation.x,
                            [CHANNEL_SCALE] = &local->scale.x,
                            [CHANNEL_WEIGHTS] =
                                pose->weights + pose->tree->nodes[channel->node].first_weight};
        sample_channel(channel, channel_width(pose->tree, channel), time, targets[channel->path]);
        if (channel->path == CHANNEL_ROTATION) {
            local->rotation = quat_normalize(local->rotation);
        }
    }
}

static void move_toward(TreePose *pose, const TreePose *other, float fraction) {
    for (uint32_t i = 0; i < pose->tree->node_count; i++) {
        NodeTransform *from = &pose->locals[i];
        const NodeTransform *to = &other->locals[i];
        *from = (NodeTransform){vec3_lerp(from->translation, to->translation, fraction),
                                quat_slerp(from->rotation, to->rotation, fraction),
                                vec3_lerp(from->scale, to->scale, fraction)};
    }
    for (uint32_t i = 0; i < pose->tree->weight_count; i++) {
        pose->weights[i] += (other->weights[i] - pose->weights[i]) * fraction;
    }
}

// A running mean: each sample takes its share of the weight so far.
void tree_pose_blend(TreePose *pose, const ClipSample *samples, size_t count) {
    float blended = 1;
    for (size_t i = 0; i < count; i++) {
        blended -= samples[i].weight;
    }
    blended = MAX(blended, 0);
    for (const ClipSample *sample = samples; sample < samples + count; sample++) {
        if (sample->weight > 0 && blended == 0) {
            tree_pose_apply(pose, sample->clip, sample->time);
        } else if (sample->weight > 0) {
            TreePose alone = tree_pose_create(pose->tree);
            tree_pose_apply(&alone, sample->clip, sample->time);
            move_toward(pose, &alone, sample->weight / (blended + sample->weight));
            tree_pose_free(&alone);
        }
        blended += sample->weight;
    }
}

void tree_pose_compose(TreePose *pose, const Affine *const *pinned) {
    Affine identity = affine_identity();
    for (uint32_t i = 0; i < pose->tree->node_count; i++) {
        const TreeNode *node = &pose->tree->nodes[i];
        const NodeTransform *local = &pose->locals[i];
        Affine rigid = affine_from_pose((Pose){local->translation, local->rotation});
        Affine own = node->has_matrix ? node->matrix : affine_scale(&rigid, local->scale);
        const Affine *parent = node->parent == TREE_NONE ? &identity : &pose->transforms[node->parent];
        pose->transforms[i] = pinned && pinned[i] ? *pinned[i] : affine_compose(parent, &own);
        if (pinned && pinned[i]) {
            Affine to_parent = affine_invert(parent);
            own = affine_compose(&to_parent, pinned[i]);
            pose->locals[i] = node_transform_of(&own);
        }
    }
}

static void morph(const TreeMesh *mesh, const float *weights, uint32_t weight_count, ModelVertex *vertices) {
    for (size_t target = 0; target < MIN(mesh->target_count, weight_count); target++) {
        const MorphOffset *offsets = mesh->offsets + target * mesh->vertex_count;
        float weight = weights[target];
        for (uint32_t i = 0; i < mesh->vertex_count && weight != 0; i++) {
            vertices[i].position = vec3_add(vertices[i].position, vec3_scale(offsets[i].position, weight));
            vertices[i].normal = vec3_add(vertices[i].normal, vec3_scale(offsets[i].normal, weight));
        }
    }
}

static Vec3 unit_or_up(Vec3 direction) {
    Vec3 unit = vec3_normalize(direction);
    return vec3_is_finite(unit) && !vec3_is_zero(unit) ? unit : vec3_make(0, 0, 1);
}

void model_vertices_transform(const Affine *transform, size_t count, ModelVertex *vertices,
                              VertexDetail *details) {
    Affine for_normals = affine_for_normals(transform);
    for (size_t i = 0; i < count; i++) {
        // Adding zero turns -0 into 0, so that equal positions have equal bytes.
        vertices[i].position = vec3_add(affine_point(transform, vertices[i].position), vec3_make(0, 0, 0));
        vertices[i].normal = unit_or_up(affine_direction(&for_normals, vertices[i].normal));
    }
    for (size_t i = 0; details && i < count; i++) {
        details[i].tangent = unit_or_up(affine_direction(transform, details[i].tangent));
        details[i].handedness *= affine_mirrors(transform) ? -1 : 1;
    }
}

static Affine blend_joints(const Affine *joints, const Influence *influences, uint32_t count) {
    Affine sum = {0};
    for (const Influence *influence = influences; influence < influences + count; influence++) {
        const Affine *joint = &joints[influence->joint];
        for (int axis = 0; axis < 3; axis++) {
            sum.axes[axis] = vec3_add(sum.axes[axis], vec3_scale(joint->axes[axis], influence->weight));
        }
        sum.origin = vec3_add(sum.origin, vec3_scale(joint->origin, influence->weight));
    }
    return sum;
}

static Affine joint_transform(const Skin *skin, uint32_t joint, const Affine *transforms) {
    return affine_compose(&transforms[skin->joints[joint].node], &skin->joints[joint].inverse_bind);
}

static const Skin *skin_of(const ModelTree *tree, TreePiece piece) {
    uint32_t skin = tree->nodes[piece.node].skin;
    return skin != TREE_NONE && tree->meshes[piece.mesh].influences_a_vertex > 0 ? &tree->skins[skin] : NULL;
}

// Whether the joints, to within the file's rounding, all leave the mesh where its own node puts it. Most
// files rest so, and their colliders then have the very vertices that the artist saved.
static bool is_bind_pose(const Skin *skin, const Affine *joints, const Affine *own) {
    float scale = vec3_length(own->axes[0]);
    float reach = 0;
    float slip = 0;
    float turn = 0;
    for (uint32_t i = 0; i < skin->joint_count; i++) {
        reach = MAX(reach, scale * vec3_length(skin->joints[i].inverse_bind.origin));
        slip = MAX(slip, vec3_length(vec3_sub(joints[i].origin, own->origin)));
        for (int axis = 0; axis < 3; axis++) {
            turn = MAX(turn, vec3_length(vec3_sub(joints[i].axes[axis], own->axes[axis])));
        }
    }
    const float tolerance = 2e-5f;
    return turn <= tolerance * scale && slip <= tolerance * reach;
}

static void skin_vertices(const TreeMesh *mesh, const Affine *joints, ModelVertex *vertices,
                          VertexDetail *details) {
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        Affine blend =
            blend_joints(joints, mesh->influences + i * mesh->influences_a_vertex, mesh->influences_a_vertex);
        model_vertices_transform(&blend, 1, &vertices[i], details ? &details[i] : NULL);
    }
}

void tree_place_piece(const ModelTree *tree, TreePiece piece, const Affine *transforms, const float *weights,
                      ModelVertex *vertices, VertexDetail *details) {
    const TreeMesh *mesh = &tree->meshes[piece.mesh];
    const TreeNode *node = &tree->nodes[piece.node];
    memcpy(vertices, mesh->vertices, mesh->vertex_count * sizeof *vertices);
    details = mesh->details ? details : NULL;
    if (details) {
        memcpy(details, mesh->details, mesh->vertex_count * sizeof *details);
    }
    morph(mesh, weights + node->first_weight, node->weight_count, vertices);
    const Skin *skin = skin_of(tree, piece);
    Affine *joints = NEW_ARRAY(Affine, skin ? skin->joint_count : 0);
    for (uint32_t i = 0; skin && i < skin->joint_count; i++) {
        joints[i] = joint_transform(skin, i, transforms);
    }
    // The joints alone place a skinned mesh: its own node's transform plays no part.
    if (skin && !is_bind_pose(skin, joints, &transforms[piece.node])) {
        skin_vertices(mesh, joints, vertices, details);
    } else {
        model_vertices_transform(&transforms[piece.node], mesh->vertex_count, vertices, details);
    }
    free(joints);
}

void tree_place_vertices(const ModelTree *tree, const Affine *transforms, const float *weights,
                         ModelVertex *vertices, VertexDetail *details) {
    size_t first = 0;
    for (const TreePiece *piece = tree->pieces; piece < tree->pieces + tree->piece_count; piece++) {
        tree_place_piece(tree, *piece, transforms, weights, vertices + first,
                         details ? details + first : NULL);
        first += tree->meshes[piece->mesh].vertex_count;
    }
}

void tree_piece_indices(const ModelTree *tree, TreePiece piece, const Affine *transforms,
                        uint32_t first_vertex, uint32_t *indices) {
    const TreeMesh *mesh = &tree->meshes[piece.mesh];
    const Skin *skin = skin_of(tree, piece);
    Affine transform =
        skin ? joint_transform(skin, mesh->influences[0].joint, transforms) : transforms[piece.node];
    bool mirrors = affine_mirrors(&transform);
    for (uint32_t i = 0; i < mesh->index_count; i += 3) {
        indices[i] = first_vertex + mesh->indices[i];
        indices[i + 1] = first_vertex + mesh->indices[i + (mirrors ? 2 : 1)];
        indices[i + 2] = first_vertex + mesh->indices[i + (mirrors ? 1 : 2)];
    }
}

void tree_place_indices(const ModelTree *tree, const Affine *transforms, uint32_t *indices) {
    uint32_t first_vertex = 0;
    for (const TreePiece *piece = tree->pieces; piece < tree->pieces + tree->piece_count; piece++) {
        tree_piece_indices(tree, *piece, transforms, first_vertex, indices);
        first_vertex += tree->meshes[piece->mesh].vertex_count;
        indices += tree->meshes[piece->mesh].index_count;
    }
}
