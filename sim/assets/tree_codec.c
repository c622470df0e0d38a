// After the u32 version come the nodes, their names, the weights, materials, meshes, pieces, skins and clips.
// An array is padding to a multiple of four bytes, a u32 count, and its elements as they lie in memory.
#include "sim/assets/tree_codec.h"

_Static_assert(sizeof(TreeNode) == 108 && sizeof(PhysicalMaterial) == 216 && sizeof(VertexDetail) == 24 &&
                   sizeof(SkinJoint) == 52,
               "a change to a stored struct needs a new version");

enum {
    LEAST_ITEM_BYTES = 4
};

#define PUT_ARRAY(bytes, items, count) put_array(bytes, items, count, sizeof *(items))
#define TAKE_ARRAY(cursor, items, count) ((items) = take_array(cursor, count, sizeof *(items)))

static void put_array(Buffer *bytes, const void *items, size_t count, size_t size) {
    buffer_append(bytes, "\0\0\0", -bytes->size % 4);
    buffer_put_u32(bytes, (uint32_t)count);
    buffer_append(bytes, count ? items : "", count * size);
}

static const void *take_array(Cursor *cursor, uint32_t *count, size_t size) {
    cursor_bytes(cursor, -cursor->offset % 4);
    *count = cursor_count(cursor, size);
    return cursor_bytes(cursor, *count * size);
}

// Room for a list of things that are decoded one by one.
static void *take_list(Cursor *cursor, Arena *arena, uint32_t *count, size_t size) {
    *count = cursor_count(cursor, LEAST_ITEM_BYTES);
    return arena_allocate(arena, *count, size);
}

static void encode_material(const ModelMaterial *material, Buffer *bytes) {
    buffer_put_string(bytes, material->name);
    buffer_put_floats(bytes, &material->color.r, 4);
    buffer_put_floats(bytes, &material->emissive.r, 4);
    buffer_put_f32(bytes, material->alpha_cutoff);
    buffer_put_u8(bytes, (uint8_t)material->alpha_mode);
    buffer_put_u8(bytes, material->double_sided);
    buffer_put_u8(bytes, material->is_default);
    PUT_ARRAY(bytes, material->physical, material->physical ? 1 : 0);
}

static bool find_maps(const Asset *asset, ModelMaterial *material) {
    for (MapKind kind = 0; kind < MAP_COUNT; kind++) {
        const TextureMapping *mapping = &material->physical->mappings[kind];
        TextureSampler sampler = mapping->sampler;
        if (mapping->image_number > asset->dependency_count || mapping->uv_set > 1 ||
            MAX(sampler.wrap[0], sampler.wrap[1]) >= WRAP_COUNT || sampler.mipmaps >= MIPMAP_USE_COUNT ||
            sampler.nearest > (NEAREST_WHEN_MAGNIFIED | NEAREST_WHEN_MINIFIED)) {
            return false;
        }
        material->maps[kind] = mapping->image_number ? asset->dependencies[mapping->image_number - 1] : NULL;
    }
    material->texture = material->maps[MAP_COLOR];
    return material->physical->workflow < WORKFLOW_COUNT;
}

static bool decode_material(const Asset *asset, Cursor *cursor, ModelMaterial *material) {
    *material = model_default_material;
    material->name = cursor_string(cursor);
    cursor_floats(cursor, &material->color.r, 4);
    cursor_floats(cursor, &material->emissive.r, 4);
    material->alpha_cutoff = cursor_f32(cursor);
    material->alpha_mode = cursor_u8(cursor);
    material->double_sided = cursor_u8(cursor);
    material->is_default = cursor_u8(cursor);
    uint32_t count;
    TAKE_ARRAY(cursor, material->physical, &count);
    material->physical = count ? material->physical : NULL;
    return !cursor->failed && material->alpha_mode <= ALPHA_BLEND && (!count || find_maps(asset, material));
}

static void encode_mesh(const TreeMesh *mesh, Buffer *bytes) {
    size_t count = mesh->vertex_count;
    buffer_put_u32(bytes, mesh->material);
    buffer_put_u8(bytes, mesh->is_faceted);
    buffer_put_u8(bytes, mesh->has_tangents);
    PUT_ARRAY(bytes, mesh->vertices, count);
    PUT_ARRAY(bytes, mesh->indices, mesh->index_count);
    PUT_ARRAY(bytes, mesh->details, mesh->details ? count : 0);
    PUT_ARRAY(bytes, mesh->influences, count * mesh->influences_a_vertex);
    PUT_ARRAY(bytes, mesh->offsets, count * mesh->target_count);
}

static bool decode_mesh(const ModelTree *tree, Cursor *cursor, TreeMesh *mesh) {
    uint32_t details;
    uint32_t influences;
    uint32_t offsets;
    mesh->material = cursor_u32(cursor);
    mesh->is_faceted = cursor_u8(cursor);
    mesh->has_tangents = cursor_u8(cursor);
    TAKE_ARRAY(cursor, mesh->vertices, &mesh->vertex_count);
    TAKE_ARRAY(cursor, mesh->indices, &mesh->index_count);
    TAKE_ARRAY(cursor, mesh->details, &details);
    TAKE_ARRAY(cursor, mesh->influences, &influences);
    TAKE_ARRAY(cursor, mesh->offsets, &offsets);
    // With no more vertices than corners, the limit on triangles bounds all the memory.
    if (cursor->failed || mesh->vertex_count == 0 || mesh->vertex_count > mesh->index_count) {
        return false;
    }
    mesh->details = details == mesh->vertex_count ? mesh->details : NULL;
    mesh->influences_a_vertex = influences / mesh->vertex_count;
    mesh->target_count = offsets / mesh->vertex_count;
    bool ok = mesh->index_count % 3 == 0 && mesh->material < tree->material_count &&
              (mesh->details || !mesh->has_tangents);
    for (uint32_t i = 0; i < mesh->index_count && ok; i++) {
        ok = mesh->indices[i] < mesh->vertex_count;
    }
    return ok;
}

static void encode_clip(const Clip *clip, Buffer *bytes) {
    buffer_put_string(bytes, clip->name);
    buffer_put_u32(bytes, clip->channel_count);
    for (uint32_t i = 0; i < clip->channel_count; i++) {
        const ClipChannel *channel = &clip->channels[i];
        buffer_put_u32(bytes, channel->node);
        buffer_put_u8(bytes, (uint8_t)channel->path);
        buffer_put_u8(bytes, (uint8_t)channel->interpolation);
        PUT_ARRAY(bytes, channel->times, channel->key_count);
        PUT_ARRAY(bytes, channel->values, channel->value_count);
    }
}

static bool decode_channel(const ModelTree *tree, Cursor *cursor, ClipChannel *channel) {
    channel->node = cursor_u32(cursor);
    channel->path = cursor_u8(cursor);
    channel->interpolation = cursor_u8(cursor);
    TAKE_ARRAY(cursor, channel->times, &channel->key_count);
    TAKE_ARRAY(cursor, channel->values, &channel->value_count);
    uint64_t values_a_key = channel->interpolation == INTERPOLATION_CUBIC ? 3 : 1;
    return !cursor->failed && channel->node < tree->node_count && channel->path <= CHANNEL_WEIGHTS &&
           channel->interpolation <= INTERPOLATION_CUBIC && channel->key_count > 0 &&
           channel->value_count == values_a_key * channel->key_count * channel_width(tree, channel);
}

static bool decode_clip(const ModelTree *tree, Cursor *cursor, Arena *arena, Clip *clip) {
    clip->name = cursor_string(cursor);
    ClipChannel *channels = take_list(cursor, arena, &clip->channel_count, sizeof *channels);
    clip->channels = channels;
    for (ClipChannel *channel = channels; channel < channels + clip->channel_count; channel++) {
        if (!decode_channel(tree, cursor, channel)) {
            return false;
        }
        clip->duration = MAX(channel->times[channel->key_count - 1], clip->duration);
    }
    return isfinite(clip->duration);
}

void tree_encode(const ModelTree *tree, Buffer *bytes) {
    buffer_put_u32(bytes, TREE_MODEL_VERSION);
    PUT_ARRAY(bytes, tree->nodes, tree->node_count);
    for (uint32_t i = 0; i < tree->node_count; i++) {
        buffer_put_string(bytes, tree->node_names[i]);
    }
    PUT_ARRAY(bytes, tree->weights, tree->weight_count);
    buffer_put_u32(bytes, tree->material_count);
    for (uint32_t i = 0; i < tree->material_count; i++) {
        encode_material(&tree->materials[i], bytes);
    }
    buffer_put_u32(bytes, tree->mesh_count);
    for (uint32_t i = 0; i < tree->mesh_count; i++) {
        encode_mesh(&tree->meshes[i], bytes);
    }
    PUT_ARRAY(bytes, tree->pieces, tree->piece_count);
    buffer_put_u32(bytes, tree->skin_count);
    for (uint32_t i = 0; i < tree->skin_count; i++) {
        PUT_ARRAY(bytes, tree->skins[i].joints, tree->skins[i].joint_count);
    }
    buffer_put_u32(bytes, tree->clip_count);
    for (uint32_t i = 0; i < tree->clip_count; i++) {
        encode_clip(&tree->clips[i], bytes);
    }
}

static bool decode_nodes(ModelTree *tree, Cursor *cursor, Arena *arena) {
    TAKE_ARRAY(cursor, tree->nodes, &tree->node_count);
    const char **names = arena_allocate(arena, tree->node_count, sizeof *names);
    tree->node_names = names;
    for (uint32_t i = 0; i < tree->node_count; i++) {
        names[i] = cursor_string(cursor);
    }
    TAKE_ARRAY(cursor, tree->weights, &tree->weight_count);
    return !cursor->failed;
}

static bool decode_meshes(const Asset *asset, ModelTree *tree, Cursor *cursor, Arena *arena) {
    bool ok = true;
    ModelMaterial *materials = take_list(cursor, arena, &tree->material_count, sizeof *materials);
    tree->materials = materials;
    for (uint32_t i = 0; i < tree->material_count && ok; i++) {
        ok = decode_material(asset, cursor, &materials[i]);
    }
    TreeMesh *meshes = take_list(cursor, arena, &tree->mesh_count, sizeof *meshes);
    tree->meshes = meshes;
    for (uint32_t i = 0; i < tree->mesh_count && ok; i++) {
        ok = decode_mesh(tree, cursor, &meshes[i]);
    }
    TAKE_ARRAY(cursor, tree->pieces, &tree->piece_count);
    return ok && !cursor->failed;
}

static bool decode_animation(ModelTree *tree, Cursor *cursor, Arena *arena) {
    bool ok = true;
    Skin *skins = take_list(cursor, arena, &tree->skin_count, sizeof *skins);
    tree->skins = skins;
    for (Skin *skin = skins; skin < skins + tree->skin_count; skin++) {
        TAKE_ARRAY(cursor, skin->joints, &skin->joint_count);
        for (uint32_t i = 0; i < skin->joint_count && ok; i++) {
            ok = !cursor->failed && skin->joints[i].node < tree->node_count;
        }
    }
    Clip *clips = take_list(cursor, arena, &tree->clip_count, sizeof *clips);
    tree->clips = clips;
    for (uint32_t i = 0; i < tree->clip_count && ok; i++) {
        ok = decode_clip(tree, cursor, arena, &clips[i]);
    }
    return ok && !cursor->failed;
}

static bool node_is_sound(const ModelTree *tree, uint32_t index) {
    const TreeNode *node = &tree->nodes[index];
    return (node->parent < index || node->parent == TREE_NONE) &&
           (node->skin < tree->skin_count || node->skin == TREE_NONE) &&
           (uint64_t)node->first_weight + node->weight_count <= tree->weight_count;
}

static bool piece_is_sound(const ModelTree *tree, TreePiece piece) {
    if (piece.node >= tree->node_count || piece.mesh >= tree->mesh_count) {
        return false;
    }
    const TreeMesh *mesh = &tree->meshes[piece.mesh];
    uint32_t skin = tree->nodes[piece.node].skin;
    for (size_t i = 0; skin != TREE_NONE && i < (size_t)mesh->vertex_count * mesh->influences_a_vertex; i++) {
        if (mesh->influences[i].joint >= tree->skins[skin].joint_count) {
            return false;
        }
    }
    return true;
}

ModelTree *tree_decode(const Asset *asset, Cursor *cursor, Arena *arena) {
    ModelTree *tree = arena_allocate(arena, 1, sizeof *tree);
    bool ok = decode_nodes(tree, cursor, arena) && decode_meshes(asset, tree, cursor, arena) &&
              decode_animation(tree, cursor, arena);
    for (uint32_t i = 0; i < tree->node_count && ok; i++) {
        ok = node_is_sound(tree, i);
    }
    for (uint32_t i = 0; i < tree->piece_count && ok; i++) {
        ok = piece_is_sound(tree, tree->pieces[i]);
    }
    return ok ? tree : NULL;
}
