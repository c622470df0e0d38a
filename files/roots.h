// Named folders: all of the disk that a request can reach. No path leads out of its root, through `..`, a
// link, or a file that names another. Names that start with a dot are hidden, as if they were not there.
//
// Add the roots first; everything else is thread-safe.
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "sim/assets/loading/file_source.h"

#define SCENE_ROOT "scene"

typedef struct Roots Roots;

typedef struct Root {
    const char *name;
    const char *folder; // absolute
} Root;

Roots *roots_create(const Limits *limits);
void roots_destroy(Roots *roots);

// A name has letters, digits, `_` and `-`, at least two of them so that it is no drive letter.
bool roots_add(Roots *roots, const char *name, const char *folder, Error *error);
// From the "NAME=DIR" of a flag.
bool roots_add_flag(Roots *roots, const char *flag, Error *error);

size_t roots_count(const Roots *roots);
const Root *roots_at(const Roots *roots, size_t index);
// NULL if there is none.
const Root *roots_find(const Roots *roots, const char *name);
// The root that a name of the form "root:path" starts with, or NULL.
const Root *roots_find_prefix(const Roots *roots, const char *name);

// For whatever arrives over HTTP. It takes "root:path"; a relative path with no root is in SCENE_ROOT. It
// lasts as long as the roots.
const FileSource *roots_source(const Roots *roots);

typedef struct FileFacts {
    bool is_folder;
    int64_t size;                 // 0 for a folder
    int64_t modified_nanoseconds; // since 1970
} FileFacts;

// Below, `path` is relative to the root, and "" is the root itself. A way out of the root is ERROR_FORBIDDEN.

// Opens a regular file or a folder for reading. Gives a descriptor that the caller closes, or -1.
int roots_open(const Roots *roots, const char *root, const char *path, FileFacts *facts, Error *error);
// The real path of what "root:path" names, for a library that opens files itself. The caller frees it.
char *roots_real_path(const Roots *roots, const char *name, Error *error);
// The same for where it is or would be, without opening it.
char *roots_resolve(const Roots *roots, const char *name, Error *error);

typedef struct FolderEntry {
    char *name;
    FileFacts facts;
} FolderEntry;

typedef ARRAY(FolderEntry) FolderListing;

// Only what roots_open would open, in byte order of name.
bool roots_list(const Roots *roots, const char *root, const char *path, FolderListing *listing, Error *error);
void folder_listing_free(FolderListing *listing);
