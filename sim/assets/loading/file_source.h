// How the loader, which has no file access, asks for files. The implementations are in files/.
//
// A file's name is a path from the scene's folder, an absolute path, or "root:path". The source decides which
// of them it allows.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

typedef struct FileSource FileSource;
struct MeshImport;

// Takes the next piece of a file. Returns false to stop.
typedef bool PieceVisitor(void *context, const char *bytes, size_t size);

// Every callback is thread-safe.
struct FileSource {
    // Appends the contents. A file that is not there is ERROR_NOT_FOUND.
    bool (*read)(const FileSource *source, const char *name, Buffer *contents, Error *error);
    // Adds the names in a folder, in order. Returns false if it is not one that may be read.
    bool (*list)(const FileSource *source, const char *folder, TextList *entries);

    // The rest are optional.
    // Where a file is or would be on disk, or NULL. The caller frees it.
    char *(*locate)(const FileSource *source, const char *name);
    // Passes over a file's contents without the cost of holding them. False if it did not reach the end.
    bool (*scan)(const FileSource *source, const char *name, PieceVisitor *visit, void *context);
    // A cache of work that can be done again. `cache_get` fills an empty buffer with just what was put.
    bool (*cache_get)(const FileSource *source, Digest key, Buffer *contents);
    void (*cache_put)(const FileSource *source, Digest key, const void *bytes, size_t size);
    // Does what mesh_import does (import_mesh.h), somewhere that a crash does no harm.
    bool (*import_mesh)(const struct MeshImport *import, Buffer *result, Error *error);

    int64_t most_file_bytes; // for a source that reads the disk
};

// The name of what `reference` means in the file `naming_file`, which may be NULL. The caller frees it.
char *file_name_resolve(const char *naming_file, const char *reference);
// The length of the "root:" that starts a name, or 0.
size_t file_name_root_length(const char *name);
