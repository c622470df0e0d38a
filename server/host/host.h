// The worlds of one server, each on a thread of its own, and the workers that load and seek for them.
// Everything here is thread-safe and returns without waiting for a world.
#pragma once

#include "server/host/hosted_world.h"

#define MAIN_WORLD "main"

typedef struct Host Host;

// The caller releases the world. One that is not there is ERROR_NOT_FOUND.
HostedWorld *host_find_world(Host *host, const char *name, Error *error);

typedef ARRAY(HostedWorld *) WorldList;

// In order of creation. The list retains them.
WorldList host_list_worlds(Host *host);
void world_list_free(WorldList *list);

// Calls `function` on a worker, where it may read the disk or compute. Fails, and never calls it, if the
// queue is full (ERROR_BUSY) or the server is stopping.
bool host_work(Host *host, void (*function)(void *context), void *context, Error *error);
