// Imported meshes and hulls, kept in $XDG_CACHE_HOME/orrery or ~/.cache/orrery. $ORRERY_CACHE names another
// folder, or is "off". It is only ever a saving: an entry that is damaged or cannot be written is a miss, and
// any number of processes may share the folder.
#pragma once

#include "sim/assets/loading/file_source.h"

// The callbacks of a FileSource.
bool cache_get(const FileSource *source, Digest key, Buffer *contents);
void cache_put(const FileSource *source, Digest key, const void *bytes, size_t size);
