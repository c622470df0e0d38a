// Imports meshes in a child process, because assimp crashes or hangs on some damaged files. The child is this
// program run again, with caps on its time and memory; it opens no file, but asks its parent for each.
#pragma once

#include "sim/assets/import/mesh_import.h"

// Call it first in main(). In the child it does the import and never returns. A program that does not call it
// imports in its own process.
void import_process_setup(int argc, char **argv);
// For a library, whose program is somebody else's: the child is this Orrery program, by its path or by its
// name on the PATH. Call it before any import. The text must last.
void import_process_use_helper(const char *program);

// The `import_mesh` of a FileSource.
bool import_process_run(const MeshImport *import, Buffer *result, Error *error);
