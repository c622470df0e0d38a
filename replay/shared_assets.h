// The assets that packed recordings share. Each is a file, named by its id, in a folder of this name that
// lies above the recording and within its git repository.
#pragma once

#include "base/buffer.h"
#include "files/roots.h"

#define SHARED_ASSETS_FOLDER "baseline-assets"

// `recording` is the path of one whose folder exists. `data` is an asset's, compressed as in a recording.
// Unless `roots` is NULL, a file that they do not reach is as if it were not there.
bool shared_asset_read(const char *recording, const Roots *roots, const char *id, Buffer *data, Error *error);
// Does nothing if the asset is there. If no such folder lies above, one is made in `suite`, or beside the
// recording's folder if `suite` is NULL or does not hold the recording.
bool shared_asset_write(const char *recording, const char *suite, const char *id, const Buffer *data,
                        Error *error);
