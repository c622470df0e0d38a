// Private to this folder: what the stages of one import through assimp share.
#pragma once

#include "base/arena.h"
#include "base/text.h"
#include "sim/assets/import/assimp_api.h"
#include "sim/assets/import/import_notes.h"
#include "sim/assets/import/mesh_import.h"
#include "sim/assets/model.h"

typedef struct ImportedMaterial {
    ModelMaterial look;
    const char *texture;  // a path, the name of an embedded one, or NULL
    const void *embedded; // the texture's file
    size_t embedded_size;
    int uv_set;
    float uv_scale[2], uv_offset[2]; // with the origin at the bottom left
} ImportedMaterial;

typedef struct Importer {
    const MeshImport *import;
    const Assimp *assimp;
    const struct aiScene *scene;
    UpAxis up;
    float metres; // in the file's unit, if assimp leaves that to us; else 0
    bool ignores_normals;
    ARRAY(ImportedMaterial) obj_materials; // by the number that obj_tidy put in place of each name
    ImportNotes notes;
    Arena arena;
} Importer;

// Writes an OBJ file again in the plain form that assimp reads rightly, and reads its materials.
bool obj_tidy(Importer *importer, Buffer *tidy, Error *error);
// Fills in `obj_materials`, which have their names, from the MTL files that `libraries` names.
void mtl_read_all(Importer *importer, const TextList *libraries);

// Before assimp sees a file, these mend what it would misread, and refuse what would take too much memory.
bool stl_check(Buffer *contents, const WorldLimits *limits, Error *error);
bool ply_check(Buffer *contents, const WorldLimits *limits, Error *error);
void collada_tidy(Buffer *contents);

// Each sets `metres` and `up`.
bool units_read_3mf(Importer *importer, Error *error);
void units_read_fbx(Importer *importer);

ImportedMaterial material_plain(void);
ImportedMaterial material_convert(Importer *importer, unsigned index);

// Writes the result that mesh_import.h describes.
bool scene_flatten(Importer *importer, Buffer *result, Error *error);
