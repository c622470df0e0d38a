#include <string.h>

#include "sim/assets/import/importer.h"

typedef struct Properties {
    const Assimp *assimp;
    const struct aiMaterial *material;
} Properties;

// assimp's AI_MATKEY macros each supply `key`, `type` and `index`. An absent property leaves `values` as they
// are.
static bool get_floats(Properties from, const char *key, unsigned type, unsigned index, float *values,
                       unsigned count) {
    return from.assimp->aiGetMaterialFloatArray(from.material, key, type, index, values, &count) ==
           aiReturn_SUCCESS;
}

static int get_integer(Properties from, const char *key, unsigned type, unsigned index) {
    int value = 0;
    unsigned count = 1;
    from.assimp->aiGetMaterialIntegerArray(from.material, key, type, index, &value, &count);
    return value;
}

static const char *get_text(Importer *importer, Properties from, const char *key, unsigned type,
                            unsigned index) {
    struct aiString text = {0};
    from.assimp->aiGetMaterialString(from.material, key, type, index, &text);
    return arena_copy_text(&importer->arena, text.data);
}

ImportedMaterial material_plain(void) {
    return (ImportedMaterial){.look = model_default_material, .uv_scale = {1, 1}};
}

// assimp refers to an embedded texture as "*" and its index, or by its file name.
static void find_embedded(Importer *importer, ImportedMaterial *material) {
    for (unsigned i = 0; i < importer->scene->mNumTextures; i++) {
        const struct aiTexture *texture = importer->scene->mTextures[i];
        bool is_meant = material->texture[0] == '*' ? strtoul(material->texture + 1, NULL, 10) == i
                                                    : text_equal(material->texture, texture->mFilename.data);
        if (is_meant && texture->mHeight == 0) {
            char *name =
                texture->mFilename.length ? text_copy(texture->mFilename.data) : text_format("texture %u", i);
            material->texture = arena_copy_text(&importer->arena, name);
            material->embedded = texture->pcData;
            material->embedded_size = texture->mWidth;
            free(name);
            return;
        }
    }
}

static void read_texture(Importer *importer, Properties from, ImportedMaterial *material) {
    const char *path = get_text(importer, from, AI_MATKEY_TEXTURE_DIFFUSE(0));
    if (!*path) {
        return;
    }
    material->texture = path;
    material->uv_set = get_integer(from, AI_MATKEY_UVWSRC_DIFFUSE(0));
    find_embedded(importer, material);

    float transform[5] = {0, 0, 1, 1, 0};
    get_floats(from, AI_MATKEY_UVTRANSFORM_DIFFUSE(0), transform, COUNT_OF(transform));
    if (transform[4] != 0) {
        text_list_add_once(&importer->notes.warnings, "the texture %s is drawn without its rotation",
                           material->texture);
        return;
    }
    memcpy(material->uv_offset, transform, sizeof material->uv_offset);
    memcpy(material->uv_scale, transform + 2, sizeof material->uv_scale);
}

static void read_phong(Properties from, ModelMaterial *look) {
    float specular[3] = {0};
    get_floats(from, AI_MATKEY_COLOR_SPECULAR, specular, 3);
    look->specular = (specular[0] + specular[1] + specular[2]) / 3;
    get_floats(from, AI_MATKEY_SHININESS, &look->shininess, 1);
    look->color.a = 1;
    get_floats(from, AI_MATKEY_OPACITY, &look->color.a, 1);
}

// Settles what exporters disagree on.
static void settle_phong(Importer *importer, ImportedMaterial *material) {
    ModelMaterial *look = &material->look;
    // A grey beside a texture is the exporter's viewport colour; a tint is meant.
    if (material->texture && look->color.r == look->color.g && look->color.g == look->color.b) {
        look->color.r = look->color.g = look->color.b = 1;
    }
    if (look->color.a <= 0) {
        text_list_add_once(
            &importer->notes.warnings,
            "the material \"%s\" would be invisible, so its transparency is taken to mean opacity",
            look->name);
        look->color.a = 1;
    }
    if (look->color.a < 1) {
        look->alpha_mode = ALPHA_BLEND;
    }
    // An exponent near 0 means no highlight, not one that covers everything.
    if (look->shininess < 2) {
        look->specular = 0;
    }
}

static float unit_range(float value) {
    return value > 0 ? MIN(value, 1) : 0;
}

static Color clamp_color(Color color) {
    return (Color){unit_range(color.r), unit_range(color.g), unit_range(color.b), unit_range(color.a)};
}

// assimp makes one up for faces that have none.
static bool is_made_up(const Importer *importer, const ImportedMaterial *material) {
    MeshFormat format = importer->import->format;
    bool has_no_materials = format == MESH_STL || format == MESH_PLY;
    return !material->texture &&
           (has_no_materials || text_equal(material->look.name, AI_DEFAULT_MATERIAL_NAME));
}

static ImportedMaterial read_material(Importer *importer, unsigned index) {
    Properties from = {importer->assimp, importer->scene->mMaterials[index]};
    ImportedMaterial material = material_plain();
    ModelMaterial *look = &material.look;
    look->name = get_text(importer, from, AI_MATKEY_NAME);
    if (importer->import->format == MESH_OBJ) {
        int64_t number;
        bool is_listed = text_to_int(look->name, &number) && (uint64_t)number < importer->obj_materials.count;
        return is_listed ? importer->obj_materials.items[number] : material_plain();
    }
    read_texture(importer, from, &material);
    if (is_made_up(importer, &material)) {
        return material_plain();
    }
    look->is_default = false;
    look->double_sided = get_integer(from, AI_MATKEY_TWOSIDED) != 0;
    get_floats(from, AI_MATKEY_COLOR_DIFFUSE, &look->color.r, 4);
    get_floats(from, AI_MATKEY_COLOR_EMISSIVE, &look->emissive.r, 3);
    // Emission comes from that texture, which is not drawn; its factor alone would light the whole surface.
    if (*get_text(importer, from, AI_MATKEY_TEXTURE_EMISSIVE(0))) {
        look->emissive = model_default_material.emissive;
    }
    read_phong(from, look);
    return material;
}

ImportedMaterial material_convert(Importer *importer, unsigned index) {
    ImportedMaterial material = read_material(importer, index);
    settle_phong(importer, &material);
    ModelMaterial *look = &material.look;
    look->color = clamp_color(look->color);
    look->emissive = clamp_color(look->emissive);
    look->specular = unit_range(look->specular);
    look->shininess = look->shininess > 2 ? MIN(look->shininess, 1000) : 2;
    return material;
}
