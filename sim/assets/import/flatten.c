// Bakes assimp's tree of nodes into one model, with one part for each material. Faces are grouped by the
// material that they name, never by its colours or textures, so that editing those cannot change a
// trajectory.
#include "sim/assets/geometry.h"
#include "sim/assets/import/importer.h"
#include "sim/assets/import/triangulate.h"
#include "sim/math/affine.h"

typedef struct NodeMesh {
    const struct aiMesh *mesh;
    Affine transform;
    size_t sequence;
} NodeMesh;

typedef struct Flattener {
    Importer *importer;
    ARRAY(NodeMesh) instances;
    uint64_t triangle_count;
    ImportedMaterial **materials; // by assimp's index; NULL until a face uses it
    VertexList vertices;
    ARRAY(uint32_t) indices;
    ARRAY(ModelPart) parts;
    ARRAY(uint32_t) texture_numbers; // by part
    const ImportedMaterial *latest_material;
    ARRAY(Vec3) polygon;
} Flattener;

static Affine affine_of_child(const Affine *parent, const struct aiMatrix4x4 *m) {
    Affine child = {{{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}},
                    {m->a4, m->b4, m->c4}};
    return affine_compose(parent, &child);
}

static bool gather_instances(Flattener *flattener, const struct aiNode *node, const Affine *parent,
                             Error *error) {
    Affine transform = affine_of_child(parent, &node->mTransformation);
    for (unsigned i = 0; i < node->mNumMeshes; i++) {
        const struct aiMesh *mesh = flattener->importer->scene->mMeshes[node->mMeshes[i]];
        NodeMesh instance = {mesh, transform, flattener->instances.count};
        ARRAY_PUSH(&flattener->instances, instance);
        for (unsigned face = 0; face < mesh->mNumFaces; face++) {
            flattener->triangle_count += MAX(mesh->mFaces[face].mNumIndices, 2) - 2;
        }
    }
    bool ok =
        model_check_triangle_count(flattener->triangle_count, &flattener->importer->import->limits, error);
    for (unsigned i = 0; i < node->mNumChildren && ok; i++) {
        ok = gather_instances(flattener, node->mChildren[i], &transform, error);
    }
    return ok;
}

static int compare_instances(const void *left, const void *right) {
    const NodeMesh *a = left;
    const NodeMesh *b = right;
    if (a->mesh->mMaterialIndex != b->mesh->mMaterialIndex) {
        return a->mesh->mMaterialIndex < b->mesh->mMaterialIndex ? -1 : 1;
    }
    return (a->sequence > b->sequence) - (a->sequence < b->sequence);
}

static Vec3 vec3_of(struct aiVector3D v) {
    return vec3_make(v.x, v.y, v.z);
}

// Some scanners write OBJ colours as 0..255.
static float color_range(const struct aiMesh *mesh) {
    for (unsigned i = 0; mesh->mColors[0] && i < mesh->mNumVertices; i++) {
        const struct aiColor4D *color = &mesh->mColors[0][i];
        if (MAX(color->r, MAX(color->g, color->b)) >= 2) {
            return 255;
        }
    }
    return 1;
}

// Colours that have no alpha may come with one of 0.
static bool has_alpha(const struct aiMesh *mesh) {
    for (unsigned i = 0; mesh->mColors[0] && i < mesh->mNumVertices; i++) {
        if (mesh->mColors[0][i].a != 0) {
            return true;
        }
    }
    return false;
}

static void convert_color(struct aiColor4D color, float range, uint8_t bytes[4]) {
    float channels[] = {color.r / range, color.g / range, color.b / range, color.a};
    for (int i = 0; i < 4; i++) {
        bytes[i] = channels[i] > 0 ? (uint8_t)lroundf(MIN(channels[i], 1) * 255) : 0;
    }
}

static const struct aiVector3D *choose_uvs(Importer *importer, const struct aiMesh *mesh,
                                           const ImportedMaterial *material) {
    unsigned set = (unsigned)material->uv_set;
    bool has_set = set < AI_MAX_NUMBER_OF_TEXTURECOORDS && mesh->mTextureCoords[set];
    const struct aiVector3D *uvs = mesh->mTextureCoords[has_set ? set : 0];
    if (!uvs && material->texture) {
        text_list_add_once(&importer->notes.warnings, "faces with the texture %s have no texture coordinates",
                           material->texture);
    }
    return uvs;
}

static void add_vertices(Flattener *flattener, const NodeMesh *instance, const ImportedMaterial *material) {
    const struct aiMesh *mesh = instance->mesh;
    const struct aiVector3D *uvs = choose_uvs(flattener->importer, mesh, material);
    bool has_normals = mesh->mNormals && !flattener->importer->ignores_normals;
    Affine for_normals = affine_for_normals(&instance->transform);
    float range = color_range(mesh);
    bool is_opaque = !has_alpha(mesh);
    for (unsigned i = 0; i < mesh->mNumVertices; i++) {
        ModelVertex vertex = {.color = {255, 255, 255, 255}};
        // Adding zero turns -0 into 0, so that equal positions have equal bytes.
        vertex.position =
            vec3_add(affine_point(&instance->transform, vec3_of(mesh->mVertices[i])), vec3_make(0, 0, 0));
        if (has_normals) {
            Vec3 normal = vec3_normalize(affine_direction(&for_normals, vec3_of(mesh->mNormals[i])));
            vertex.normal = vec3_is_finite(normal) ? normal : vertex.normal;
        }
        if (uvs && vec3_is_finite(vec3_of(uvs[i]))) {
            vertex.uv[0] = uvs[i].x * material->uv_scale[0] + material->uv_offset[0];
            vertex.uv[1] = 1 - (uvs[i].y * material->uv_scale[1] + material->uv_offset[1]);
        }
        if (mesh->mColors[0]) {
            convert_color(mesh->mColors[0][i], range, vertex.color);
            vertex.color[3] = is_opaque ? 255 : vertex.color[3];
        }
        ARRAY_PUSH(&flattener->vertices, vertex);
    }
}

static uint32_t number_texture(Flattener *flattener, const ImportedMaterial *material) {
    ImportedTexture texture = {material->texture, material->embedded, material->embedded_size};
    return material->texture ? import_notes_number_texture(&flattener->importer->notes, texture) : 0;
}

static void extend_parts(Flattener *flattener, const ImportedMaterial *material, uint32_t first_index) {
    if (material != flattener->latest_material) {
        ARRAY_PUSH(&flattener->parts, (ModelPart){.first_index = first_index, .material = material->look});
        uint32_t number = number_texture(flattener, material);
        ARRAY_PUSH(&flattener->texture_numbers, number);
        flattener->latest_material = material;
    }
    ModelPart *part = &flattener->parts.items[flattener->parts.count - 1];
    part->index_count = (uint32_t)flattener->indices.count - part->first_index;
}

static ImportedMaterial *material_of(Flattener *flattener, const struct aiMesh *mesh) {
    ImportedMaterial **material = &flattener->materials[mesh->mMaterialIndex];
    if (!*material) {
        *material = arena_allocate(&flattener->importer->arena, 1, sizeof **material);
        **material = material_convert(flattener->importer, mesh->mMaterialIndex);
    }
    // Vertex colours are the file's own look, which a body's default colour should not tint.
    (*material)->look.is_default &= !mesh->mColors[0];
    return *material;
}

// The mesh's vertices are yet to be added.
static bool add_face(Flattener *flattener, const struct aiMesh *mesh, const struct aiFace *face, bool mirrors,
                     Error *error) {
    if (face->mNumIndices < 3) {
        text_list_add_once(&flattener->importer->notes.warnings, "its points and lines are left out");
        return true;
    }
    flattener->polygon.count = 0;
    for (unsigned i = 0; i < face->mNumIndices; i++) {
        if (face->mIndices[i] >= mesh->mNumVertices) {
            return error_set(error, ERROR_INVALID, "a face names vertex %u of %u", face->mIndices[i],
                             mesh->mNumVertices);
        }
        ARRAY_PUSH(&flattener->polygon, vec3_of(mesh->mVertices[face->mIndices[i]]));
    }
    size_t count = 3 * ((size_t)face->mNumIndices - 2);
    ARRAY_RESERVE(&flattener->indices, flattener->indices.count + count);
    uint32_t *indices = flattener->indices.items + flattener->indices.count;
    flattener->indices.count += count;
    triangulate(flattener->polygon.items, face->mNumIndices, indices);
    for (uint32_t *triangle = indices; triangle < indices + count; triangle += 3) {
        uint32_t corners[] = {triangle[0], triangle[mirrors ? 2 : 1], triangle[mirrors ? 1 : 2]};
        for (int i = 0; i < 3; i++) {
            triangle[i] = (uint32_t)flattener->vertices.count + face->mIndices[corners[i]];
        }
    }
    return true;
}

static bool add_instance(Flattener *flattener, const NodeMesh *instance, Error *error) {
    const struct aiMesh *mesh = instance->mesh;
    uint32_t first_index = (uint32_t)flattener->indices.count;
    bool mirrors = affine_mirrors(&instance->transform);
    for (unsigned i = 0; i < mesh->mNumFaces; i++) {
        if (!add_face(flattener, mesh, &mesh->mFaces[i], mirrors, error)) {
            return false;
        }
    }
    if (flattener->indices.count > first_index) {
        const ImportedMaterial *material = material_of(flattener, mesh);
        add_vertices(flattener, instance, material);
        extend_parts(flattener, material, first_index);
    }
    return import_notes_check(&flattener->importer->notes, error);
}

static void write_result(Flattener *flattener, Buffer *result) {
    Model model = {.vertices = flattener->vertices.items,
                   .vertex_count = (uint32_t)flattener->vertices.count,
                   .indices = flattener->indices.items,
                   .index_count = (uint32_t)flattener->indices.count,
                   .parts = flattener->parts.items,
                   .part_count = (uint32_t)flattener->parts.count,
                   .up = flattener->importer->up};
    model_encode_welded(&model, flattener->texture_numbers.items, result);
    import_notes_append(&flattener->importer->notes, result);
}

bool scene_flatten(Importer *importer, Buffer *result, Error *error) {
    const struct aiScene *scene = importer->scene;
    Flattener flattener = {.importer = importer};
    flattener.materials = arena_allocate(&importer->arena, scene->mNumMaterials, sizeof(ImportedMaterial *));
    float unit = importer->metres > 0 ? importer->metres : 1;
    Affine to_metres = {.axes = {{unit, 0, 0}, {0, unit, 0}, {0, 0, unit}}};
    bool ok = !scene->mRootNode || gather_instances(&flattener, scene->mRootNode, &to_metres, error);
    if (flattener.instances.count > 0) {
        qsort(flattener.instances.items, flattener.instances.count, sizeof(NodeMesh), compare_instances);
    }
    for (size_t i = 0; i < flattener.instances.count && ok; i++) {
        ok = add_instance(&flattener, &flattener.instances.items[i], error);
    }
    if (ok && flattener.indices.count == 0) {
        ok = error_set(error, ERROR_INVALID, "the mesh has no faces");
    }
    if (ok) {
        write_result(&flattener, result);
    }
    ARRAY_FREE(&flattener.instances);
    ARRAY_FREE(&flattener.vertices);
    ARRAY_FREE(&flattener.indices);
    ARRAY_FREE(&flattener.parts);
    ARRAY_FREE(&flattener.texture_numbers);
    ARRAY_FREE(&flattener.polygon);
    return ok;
}
