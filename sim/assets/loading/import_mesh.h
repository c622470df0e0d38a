// Gives a mesh file to the reader of its format.
#pragma once

#include "sim/assets/import/mesh_import.h"

// Writes the result that import/mesh_import.h describes.
bool mesh_import(const MeshImport *import, Buffer *result, Error *error);
