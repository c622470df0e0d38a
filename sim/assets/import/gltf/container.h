// Private to this folder: takes a .gltf or .glb file apart, into JSON that tinygltf accepts and its buffers.
#pragma once

#include "base/text.h"
#include "sim/assets/import/mesh_import.h"

// The JSON gives a buffer that is not a data URI this URI, with its index after it.
#define GLTF_BUFFER_NAME "buffer-"

// Empty when zeroed.
typedef struct GltfContainer {
    bool is_version_1; // then nothing else is set
    char *json;
    ARRAY(Buffer) buffers; // each of just the size that the JSON states
} GltfContainer;

// Refuses a file that requires an extension that is not read, and warns of one that only uses it. Free the
// container whether or not this succeeds.
bool gltf_container_open(GltfContainer *container, const MeshImport *import, TextList *warnings,
                         Error *error);
void gltf_container_free(GltfContainer *container);
