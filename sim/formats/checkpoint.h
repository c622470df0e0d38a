// A world as bytes that it can be restored from exactly.
#pragma once

#include "sim/world/world.h"

// Appends a checkpoint of the current tick. The world must be neither edited nor halted.
void world_save(const World *world, Buffer *checkpoint);
// The same, but running out of memory is an error, which empties `checkpoint`.
bool world_try_save(const World *world, Buffer *checkpoint, Error *error);
// A world that continues bit for bit like the one that was saved. `scene` is the one it was created from.
// Refuses damaged bytes, and checks the restored state against the checkpoint's hash.
World *world_restore(const Scene *scene, const void *checkpoint, size_t size, TaskPool *pool, Error *error);
// For a checkpoint of another engine: leaves out its physics, as in restart.h. NULL if it cannot be read.
World *world_restore_roughly(const Scene *scene, const void *checkpoint, size_t size, TaskPool *pool);
