// --watch: keeps the first world in step with its files. A saved asset becomes a recorded `reload` command,
// a changed scene starts a new run, and a broken file changes nothing and is logged. Thread-safe.
#pragma once

#include "server/app/app.h"

// `files_read` gave `scene`, from `read_at` on, in seconds since 1970.
Reloader *reloader_create(App *app, const Scene *scene, const TextList *files_read, double read_at,
                          Error *error);
// Accepts NULL.
void reloader_destroy(Reloader *reloader);

// These two may wait for a reload. They do nothing for a NULL reloader, or for a world that is not watched.

// Watches the files that a batch from a request brings.
void reloader_watch_batch(Reloader *reloader, const HostedWorld *world, const CommandBatch *batch);
// The reloads since the scene was read, for a reset to keep, or NULL. The caller releases them.
const CommandBatch *reloader_reloads(Reloader *reloader, const HostedWorld *world);
