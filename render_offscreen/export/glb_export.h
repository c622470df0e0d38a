// Snapshots of a run as one animated binary glTF file. It needs no GL.
//
// Each body is a node under a root that turns Z up to Y up. A body that is absent has a scale of 0, and one
// whose look changes hands over to another node in the same way.
#pragma once

#include "base/buffer.h"
#include "sim/world/snapshot.h"

typedef struct GlbExport GlbExport;

// With any `patterns`, it takes only the bodies whose names match one, and no scenery. They must outlast it.
GlbExport *glb_export_create(const char *const *patterns, size_t pattern_count);
// Ticks must rise. The first is at time 0. This and the next fail with ERROR_MEMORY if memory runs out.
bool glb_export_add(GlbExport *export, const Snapshot *snapshot, Error *error);
// Appends the file, unless `out` is NULL, and frees the export in any case.
bool glb_export_finish(GlbExport *export, Buffer *out, Error *error);
