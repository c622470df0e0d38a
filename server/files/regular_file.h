// Private to this folder.
#pragma once

#include "base/buffer.h"
#include "base/error.h"
#include "base/hash.h"

// Appends the contents of an open file, within the limit on a file's size, and closes it. It refuses devices
// and pipes, which a mesh could name to stall its reader.
bool regular_file_consume(int descriptor, const char *name, Buffer *contents, Error *error);
// The same, but gives only the digest_of the contents.
bool regular_file_digest(int descriptor, Digest *digest);
