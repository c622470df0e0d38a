// Private to this folder.
#pragma once

#include "sim/assets/loading/file_source.h"

// Appends the contents of an open file, within the limit on a file's size, and closes it. It refuses devices
// and pipes, which a mesh could name to stall its reader.
bool regular_file_consume(int descriptor, int64_t most_bytes, const char *name, Buffer *contents,
                          Error *error);
// The same, a piece at a time.
bool regular_file_scan(int descriptor, int64_t most_bytes, PieceVisitor *visit, void *context);
