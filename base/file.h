// Whole files and paths. The simulation core never uses these.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/buffer.h"
#include "base/error.h"

// Appends a file's contents. Refuses folders, and files of more than `limit` bytes.
bool file_read(const char *path, size_t limit, Buffer *contents, Error *error);
// The same for a file that is open; `name` is for messages.
bool file_read_descriptor(int descriptor, const char *name, size_t limit, Buffer *contents, Error *error);
// Writes beside `path` and renames, so that readers see the old file or the whole new one.
// A link, a device or a pipe is written through instead.
bool file_write_atomic(const char *path, const void *bytes, size_t size, Error *error);
// Writes all of the bytes. On failure errno says why.
bool file_write_descriptor(int descriptor, const void *bytes, size_t size);

// Creates the folder and any missing parents.
bool file_make_folders(const char *path, Error *error);
// Removes what it can of a file, or of a folder and its contents. It follows no link.
void file_remove_tree(const char *path);
bool file_exists(const char *path);
bool file_is_folder(const char *path);
