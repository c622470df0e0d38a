// Paths as text. Nothing here touches the disk.
#pragma once

#include <stdbool.h>

// The caller frees these. The folder of "a/b.obj" is "a", and of "b.obj" is ".".
char *path_folder(const char *path);
// `path` itself if it is absolute, or if `folder` is "" or ".".
char *path_join(const char *folder, const char *path);

// The part after the last slash.
const char *path_file_name(const char *path);
// `extension` includes its dot. Letter case is ignored.
bool path_has_extension(const char *path, const char *extension);
