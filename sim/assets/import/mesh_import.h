// Turns the bytes of a mesh file into processed geometry. The result depends on those bytes
// and on what `read_other` gives, and on nothing else, so it can be cached or made in another process.
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"
#include "base/limits.h"

typedef enum MeshFormat {
    MESH_UNKNOWN,
    MESH_OBJ,
    MESH_GLTF,
    MESH_GLB,
    MESH_STL,
    MESH_PLY,
    MESH_COLLADA,
    MESH_FBX,
    MESH_3MF,
    MESH_FORMAT_COUNT
} MeshFormat;

// By the extension of a file's name.
MeshFormat mesh_format_of(const char *name);

// What people call the format, if it is one of 3D models that is not read; else NULL.
const char *mesh_unread_format_of(const char *name);

typedef struct MeshImport {
    MeshFormat format;
    const Buffer *contents;
    // Fills an empty buffer with a file that the mesh names, such as its materials, but never a texture.
    bool (*read_other)(void *context, const char *reference, Buffer *contents);
    void *context;
    WorldLimits limits;
} MeshImport;

// Fills an empty buffer with: a model's stored bytes up to its dependencies; a u32 count of warnings, each a
// string; a u32 count of textures, each a path and a blob that is empty unless it is embedded; the u64 size
// of the first of these.
bool mesh_import_with_assimp(const MeshImport *import, Buffer *result, Error *error);
