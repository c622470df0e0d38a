// Private to this folder: finds the files that meshes and robots name, with paths as other people's tools
// wrote them.
#pragma once

#include "sim/assets/loading/loader.h"

// Reads what `reference` means in `naming_file`, and gives its name, which the caller frees, or NULL.
// Backslashes and URL escapes are understood. With a warning, it also tries another letter case, fewer of the
// path's folders, and the usual texture folders.
char *file_search(AssetLoader *loader, const char *naming_file, const char *reference, Buffer *contents,
                  Error *error);

// Follows the relative `path` from `folder`, which is empty or ends in "/" or ":", whatever the letter case.
// Gives the name of what is there, which the caller frees, or NULL.
char *file_search_any_case(const FileSource *files, const char *folder, const char *path);

// Tells the user of a guess.
void file_search_warn(AssetLoader *loader, const char *naming_file, const char *reference, const char *found);
