// Files for a scene that was named on the command line, which may read whatever its user may.
#pragma once

#include "files/roots.h"
#include "sim/assets/loading/file_source.h"

// Relative names start at `folder`. "root:path" works too if `roots`, which must outlive it, is not NULL.
FileSource *disk_source_create(const char *folder, const Roots *roots, const Limits *limits);
void disk_source_destroy(FileSource *source);
