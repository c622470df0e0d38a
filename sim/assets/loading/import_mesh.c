#include "sim/assets/loading/import_mesh.h"

#include <string.h>

#include "base/memory_reserve.h"
#include "sim/assets/import/gltf/gltf_import.h"

static bool import_by_format(const MeshImport *import, Buffer *result, Error *error) {
    if (import->format != MESH_GLTF && import->format != MESH_GLB) {
        return mesh_import_with_assimp(import, result, error);
    }
    GltfContainer container = {0};
    ImportNotes notes = {0};
    bool ok = gltf_container_open(&container, import, &notes.warnings, error) &&
              (container.is_version_1 ? mesh_import_with_assimp(import, result, error)
                                      : gltf_import(&container, &import->limits, &notes, result, error));
    gltf_container_free(&container);
    import_notes_free(&notes);
    return ok;
}

bool mesh_import(const MeshImport *import, Buffer *result, Error *error) {
    Error cause;
    if (import_by_format(import, result, &cause)) {
        return true;
    }
    // assimp and tinygltf catch the exception of a failed allocation, and pass on only its name.
    if (strstr(cause.message, "std::bad_alloc")) {
        return memory_fail(error);
    }
    return error_set(error, cause.kind, "%s", cause.message);
}
