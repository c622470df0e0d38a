// Reads glTF 2.0 with tinygltf, Draco and meshoptimizer, into a model that has a tree.
#pragma once

#include "sim/assets/import/gltf/container.h"
#include "sim/assets/import/import_notes.h"

// Writes the result that mesh_import.h describes. It empties the container's buffers as it takes them.
bool gltf_import(GltfContainer *container, const WorldLimits *limits, ImportNotes *notes, Buffer *result,
                 Error *error);
