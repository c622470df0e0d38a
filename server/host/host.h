// The worlds of one server, each on a thread of its own, and the workers that load and seek for them.
// Everything here is thread-safe.
#pragma once

#include "server/host/branch.h"
#include "server/host/order.h"

#define MAIN_WORLD "main"

typedef struct Host Host;

// `history` must outlive the host. `threads` is as for task_pool_create.
Host *host_create(History *history, int threads, const Limits *limits);
// Closes every world and finishes its run, and returns once all threads have ended.
void host_stop(Host *host);
// Stops it if need be. Release every world first.
void host_destroy(Host *host);

TaskPool *host_task_pool(const Host *host);

// These never wait.

// The caller releases the world. One that is not there is ERROR_NOT_FOUND.
HostedWorld *host_find_world(Host *host, const char *name, Error *error);

typedef ARRAY(HostedWorld *) WorldList;

// In order of creation. The list retains them.
WorldList host_list_worlds(Host *host);
void world_list_free(WorldList *list);

// Its runs stay in the history.
bool host_delete_world(Host *host, const char *name, Error *error);
// Whether a world of this name could be added now. Ask before the work of making one. `name` may be NULL.
bool host_has_room_for(Host *host, const char *name, Error *error);

// Calls `function` on a worker, where it may read the disk or compute. Fails, and never calls it, if the
// queue is full (ERROR_BUSY) or the server is stopping.
bool host_work(Host *host, void (*function)(void *context), void *context, Error *error);

// These take time. Each adds a paused world, which the caller releases. A NULL name is made up, and `file`,
// which only tells people where the world came from, may be NULL.

HostedWorld *host_open_scene(Host *host, const char *name, const Scene *scene, const char *file,
                             Error *error);
// Takes over the branch.
HostedWorld *host_open_branch(Host *host, const char *name, Branch *branch, const char *file, Error *error);
HostedWorld *host_fork(Host *host, const char *name, HostedWorld *source, const BranchPoint *point,
                       const Cancel *cancel, Error *error);
// Shows a run to read and fork from; 0 is the first, with the bookmark. `opened` is a history to take over,
// or NULL for the host's own.
HostedWorld *host_show_run(Host *host, const char *name, History *opened, int run, const char *file,
                           Error *error);
// Goes on with a run of the host's history, which came from history_continue.
HostedWorld *host_resume_run(Host *host, const char *name, int run, const char *file, Error *error);
