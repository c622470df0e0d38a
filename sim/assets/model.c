// A stored model: u32 version, primitive, up axis and closedness, u64 shape hash, then the vertices, the
// indices and the parts, each after a u32 count. The first two lie as they do in memory. A model
// from glTF has another version: see tree_codec.c.
#include "sim/assets/model.h"

#include <inttypes.h>
#include <string.h>

#include "sim/assets/geometry.h"
#include "sim/assets/library.h"
#include "sim/assets/record.h"
#include "sim/assets/tree_codec.h"

enum {
    MODEL_VERSION = 1,
    LEAST_PART_BYTES = 56
};

_Static_assert(sizeof(ModelVertex) == 36, "stored vertices have no padding");

const ModelMaterial model_default_material = {.name = "",
                                              .color = {1, 1, 1, 1},
                                              .specular = 0.2f,
                                              .shininess = 32,
                                              .emissive = {0, 0, 0, 1},
                                              .alpha_cutoff = 0.5f,
                                              .is_default = true};

bool model_check_triangle_count(uint64_t count, const WorldLimits *limits, Error *error) {
    if (count > (uint64_t)limits->triangles || count > UINT32_MAX / 3) {
        return error_set(error, ERROR_LIMIT,
                         "the mesh has more triangles than the limit of %" PRId64 " (--max-triangles)",
                         limits->triangles);
    }
    return true;
}

static uint32_t corners_of(const Model *model) {
    return model->primitive == MODEL_LINES ? 2 : 3;
}

bool model_check_size(const Model *model, const WorldLimits *limits, Error *error) {
    return model_check_triangle_count(model->index_count / corners_of(model), limits, error);
}

static void encode_part(const ModelPart *part, uint32_t texture_number, Buffer *bytes) {
    const ModelMaterial *material = &part->material;
    buffer_put_u32(bytes, part->index_count);
    buffer_put_u32(bytes, texture_number);
    buffer_put_string(bytes, material->name ? material->name : "");
    buffer_put_floats(bytes, &material->color.r, 4);
    buffer_put_floats(bytes, &material->emissive.r, 4);
    buffer_put_f32(bytes, material->specular);
    buffer_put_f32(bytes, material->shininess);
    buffer_put_f32(bytes, material->alpha_cutoff);
    buffer_put_u8(bytes, (uint8_t)material->alpha_mode);
    buffer_put_u8(bytes, material->double_sided);
    buffer_put_u8(bytes, material->is_default);
}

static void model_encode(const Model *model, const uint32_t *texture_numbers, Buffer *bytes) {
    buffer_put_u32(bytes, MODEL_VERSION);
    buffer_put_u32(bytes, model->primitive);
    buffer_put_u32(bytes, model->up);
    buffer_put_u32(bytes, geometry_is_closed(model));
    buffer_put_u64(bytes, geometry_shape_hash(model));
    buffer_put_u32(bytes, model->vertex_count);
    buffer_append(bytes, model->vertices, model->vertex_count * sizeof(ModelVertex));
    buffer_put_u32(bytes, model->index_count);
    buffer_append(bytes, model->indices, model->index_count * sizeof(uint32_t));
    buffer_put_u32(bytes, model->part_count);
    for (uint32_t i = 0; i < model->part_count; i++) {
        encode_part(&model->parts[i], texture_numbers[i], bytes);
    }
}

void model_encode_welded(const Model *model, const uint32_t *texture_numbers, Buffer *bytes) {
    VertexList vertices = {0};
    uint32_t *indices = NEW_ARRAY(uint32_t, model->index_count);
    geometry_weld(model, &vertices, indices);
    Model welded = *model;
    welded.vertices = vertices.items;
    welded.vertex_count = (uint32_t)vertices.count;
    welded.indices = indices;
    model_encode(&welded, texture_numbers, bytes);
    ARRAY_FREE(&vertices);
    free(indices);
}

static bool decode_part(const Asset *asset, Cursor *cursor, ModelPart *part) {
    ModelMaterial *material = &part->material;
    part->index_count = cursor_u32(cursor);
    uint32_t texture_number = cursor_u32(cursor);
    material->name = cursor_string(cursor);
    cursor_floats(cursor, &material->color.r, 4);
    cursor_floats(cursor, &material->emissive.r, 4);
    material->specular = cursor_f32(cursor);
    material->shininess = cursor_f32(cursor);
    material->alpha_cutoff = cursor_f32(cursor);
    material->alpha_mode = cursor_u8(cursor);
    material->double_sided = cursor_u8(cursor);
    material->is_default = cursor_u8(cursor);
    if (texture_number > asset->dependency_count) {
        return false;
    }
    material->texture = texture_number ? asset->dependencies[texture_number - 1] : NULL;
    return material->alpha_mode <= ALPHA_BLEND;
}

static bool check_geometry(const Model *model, const WorldLimits *limits, Error *error) {
    uint32_t corners = corners_of(model);
    if (model->primitive == MODEL_SPLATS) {
        return (model->vertex_count > 0 && model->index_count == 0 && model->part_count == 1) ||
               asset_damaged(error);
    }
    if (model->index_count == 0 || model->index_count % corners != 0) {
        return error_set(error, ERROR_INVALID, "the mesh has no faces, or part of one");
    }
    uint32_t highest = 0;
    for (uint32_t i = 0; i < model->index_count; i++) {
        highest = MAX(highest, model->indices[i]);
    }
    if (highest >= model->vertex_count) {
        return error_set(error, ERROR_INVALID, "a face names vertex %u of %u", highest, model->vertex_count);
    }
    uint64_t covered = 0;
    bool is_whole = true;
    for (uint32_t i = 0; i < model->part_count; i++) {
        is_whole &= model->parts[i].first_index == covered && model->parts[i].index_count % corners == 0;
        covered += model->parts[i].index_count;
    }
    if (!is_whole || covered != model->index_count) {
        return error_set(error, ERROR_INVALID, "the mesh's parts do not cover its faces");
    }
    return model_check_size(model, limits, error);
}

static bool survey_vertices(Model *model, Error *error) {
    Vec3 low = model->vertices[0].position;
    Vec3 high = low;
    uint8_t darkest = 255;
    for (const ModelVertex *vertex = model->vertices; vertex < model->vertices + model->vertex_count;
         vertex++) {
        Vec3 at = vertex->position;
        if (!vec3_is_finite(at)) {
            return error_set(error, ERROR_INVALID, "a vertex is not a finite number");
        }
        low = vec3_make(MIN(low.x, at.x), MIN(low.y, at.y), MIN(low.z, at.z));
        high = vec3_make(MAX(high.x, at.x), MAX(high.y, at.y), MAX(high.z, at.z));
        darkest &= vertex->color[0] & vertex->color[1] & vertex->color[2] & vertex->color[3];
    }
    model->bounds = (Bounds){low, high};
    model->has_vertex_colors = darkest != 255;
    return true;
}

static bool decode_flat(AssetRecord *record, Cursor *cursor, Model *model) {
    bool ok = true;
    model->primitive = cursor_u32(cursor);
    model->up = cursor_u32(cursor);
    model->is_closed = cursor_u32(cursor);
    model->shape_hash = cursor_u64(cursor);
    model->vertex_count = cursor_count(cursor, sizeof(ModelVertex));
    model->vertices = cursor_bytes(cursor, model->vertex_count * sizeof(ModelVertex));
    model->index_count = cursor_count(cursor, sizeof(uint32_t));
    model->indices = cursor_bytes(cursor, model->index_count * sizeof(uint32_t));
    model->part_count = cursor_count(cursor, LEAST_PART_BYTES);

    ModelPart *parts = arena_allocate(&record->arena, model->part_count, sizeof *parts);
    for (uint32_t i = 0; i < model->part_count && ok; i++) {
        parts[i].first_index = i ? parts[i - 1].first_index + parts[i - 1].index_count : 0;
        ok = decode_part(&record->asset, cursor, &parts[i]);
    }
    model->parts = parts;
    return ok && !cursor->failed && model->primitive <= MODEL_SPLATS && model->up <= UP_X;
}

bool model_decode(AssetRecord *record, Cursor *cursor, const WorldLimits *limits, Error *error) {
    Model *model = arena_allocate(&record->arena, 1, sizeof *model);
    uint32_t version = cursor_u32(cursor);
    if (version == TREE_MODEL_VERSION) {
        if (!tree_model_decode(record, cursor, limits, model, error)) {
            return false;
        }
    } else if (version != MODEL_VERSION || !decode_flat(record, cursor, model)) {
        return asset_damaged(error);
    }
    record->asset.model = model;
    return check_geometry(model, limits, error) && survey_vertices(model, error);
}

static bool lacks_normals(const Model *model) {
    for (uint32_t i = 0; i < model->vertex_count && model->primitive == MODEL_TRIANGLES; i++) {
        if (vec3_is_zero(model->vertices[i].normal)) {
            return true;
        }
    }
    return false;
}

static const Asset *store(AssetLibrary *library, const char *name, const Model *model, Error *error) {
    AssetSet textures = {0};
    uint32_t *numbers = NEW_ARRAY(uint32_t, model->part_count);
    for (uint32_t i = 0; i < model->part_count; i++) {
        numbers[i] = asset_number_texture(&textures, model->parts[i].material.texture);
    }
    Buffer bytes = {0};
    if (lacks_normals(model)) {
        model_encode_welded(model, numbers, &bytes);
    } else {
        model_encode(model, numbers, &bytes);
    }
    asset_put_dependencies(&bytes, textures.items, textures.count);
    const Asset *asset = asset_build(library, ASSET_MODEL, name, &bytes, &textures, error);
    asset_set_free(&textures);
    free(numbers);
    return asset;
}

const Asset *model_asset_create(AssetLibrary *library, const char *name, const Model *model, Error *error) {
    Model whole = *model;
    ModelPart only_part = {0, model->index_count, model_default_material};
    if (whole.part_count == 0) {
        whole.parts = &only_part;
        whole.part_count = 1;
    }
    return check_geometry(&whole, &asset_library_limits(library)->world, error)
               ? store(library, name, &whole, error)
               : NULL;
}
