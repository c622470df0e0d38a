#include "server/host/host.h"

#include <inttypes.h>
#include <string.h>

#include "base/metrics.h"
#include "replay/history_cursor.h"
#include "server/host/world_internal.h"

enum {
    LONGEST_NAME = 255,
    WORKERS_FOR_SHORT_JOBS = 16,
    MOST_JOBS = 4096,
};

struct Host {
    WorldServices services;
    SharedHistory *history;
    int64_t most_worlds;

    // Held while a world is added, so that its name stays free and readers still need not wait.
    pthread_mutex_t adding;
    bool is_stopping;

    pthread_mutex_t lock;
    pthread_cond_t thread_ended;
    WorldList worlds;
    int thread_count;
};

static Metric world_count = {.name = "orrery_worlds", .help = "Worlds in this server", .kind = METRIC_GAUGE};
static Metric jobs_waiting = {.name = "orrery_queue_depth",
                              .help = "Jobs waiting",
                              .kind = METRIC_GAUGE,
                              .labels = "queue=\"workers\""};

static WorkPool *create_workers(const Limits *limits) {
    int long_seeks = (int)limits->long_seeks;
    return work_pool_create((WorkPoolOptions){.thread_name = "worker",
                                              .most_threads = long_seeks + WORKERS_FOR_SHORT_JOBS,
                                              .most_jobs = MOST_JOBS,
                                              .most_long_jobs = long_seeks,
                                              .waiting = &jobs_waiting});
}

static void count_threads(Host *host, int change) {
    pthread_mutex_lock(&host->lock);
    host->thread_count += change;
    pthread_cond_broadcast(&host->thread_ended);
    pthread_mutex_unlock(&host->lock);
}

static void note_thread_ended(void *context) {
    count_threads(context, -1);
}

Host *host_create(History *history, int threads, const Limits *limits) {
    Host *host = NEW(Host);
    host->services = (WorldServices){create_workers(limits), create_workers(limits),
                                     task_pool_create(threads), note_thread_ended, host};
    host->most_worlds = limits->worlds;
    host->history = shared_history_create(history, false);
    pthread_mutex_init(&host->adding, NULL);
    pthread_mutex_init(&host->lock, NULL);
    pthread_cond_init(&host->thread_ended, NULL);
    return host;
}

void host_stop(Host *host) {
    pthread_mutex_lock(&host->adding);
    host->is_stopping = true;
    pthread_mutex_unlock(&host->adding);

    WorldList worlds = host_list_worlds(host);
    for (size_t i = 0; i < worlds.count; i++) {
        host_delete_world(host, worlds.items[i]->name, NULL);
    }
    world_list_free(&worlds);

    pthread_mutex_lock(&host->lock);
    while (host->thread_count > 0) {
        pthread_cond_wait(&host->thread_ended, &host->lock);
    }
    pthread_mutex_unlock(&host->lock);
    work_pool_stop(host->services.workers);
    work_pool_stop(host->services.answering);
}

void host_destroy(Host *host) {
    host_stop(host);
    work_pool_destroy(host->services.workers);
    work_pool_destroy(host->services.answering);
    task_pool_destroy(host->services.pool);
    shared_history_release(host->history);
    ARRAY_FREE(&host->worlds);
    pthread_cond_destroy(&host->thread_ended);
    pthread_mutex_destroy(&host->lock);
    pthread_mutex_destroy(&host->adding);
    free(host);
}

TaskPool *host_task_pool(const Host *host) {
    return host->services.pool;
}

bool host_work(Host *host, void (*function)(void *context), void *context, Error *error) {
    return work_pool_add(host->services.workers, function, context, error);
}

// With the lock held.
static HostedWorld **find_slot(Host *host, const char *name, Error *error) {
    for (size_t i = 0; i < host->worlds.count; i++) {
        if (text_equal(host->worlds.items[i]->name, name)) {
            return &host->worlds.items[i];
        }
    }
    error_set(error, ERROR_NOT_FOUND, "there is no world named \"%s\"", name);
    return NULL;
}

HostedWorld *host_find_world(Host *host, const char *name, Error *error) {
    pthread_mutex_lock(&host->lock);
    HostedWorld **slot = find_slot(host, name, error);
    HostedWorld *world = slot ? hosted_world_retain(*slot) : NULL;
    pthread_mutex_unlock(&host->lock);
    return world;
}

WorldList host_list_worlds(Host *host) {
    WorldList list = {0};
    pthread_mutex_lock(&host->lock);
    for (size_t i = 0; i < host->worlds.count; i++) {
        ARRAY_PUSH(&list, hosted_world_retain(host->worlds.items[i]));
    }
    pthread_mutex_unlock(&host->lock);
    return list;
}

void world_list_free(WorldList *list) {
    for (size_t i = 0; i < list->count; i++) {
        hosted_world_release(list->items[i]);
    }
    ARRAY_FREE(list);
}

bool host_delete_world(Host *host, const char *name, Error *error) {
    pthread_mutex_lock(&host->lock);
    HostedWorld **slot = find_slot(host, name, error);
    HostedWorld *world = slot ? *slot : NULL;
    if (slot) {
        size_t index = (size_t)(slot - host->worlds.items);
        ARRAY_REMOVE(&host->worlds, index);
    }
    pthread_mutex_unlock(&host->lock);
    if (!world) {
        return false;
    }
    metric_add(&world_count, -1);
    hosted_world_close(world);
    hosted_world_release(world);
    return true;
}

static bool check_name(const char *name, Error *error) {
    // Browsers and curl take the dots out of a URL before they send it.
    if (!name[0] || strlen(name) > LONGEST_NAME || text_equal(name, ".") || text_equal(name, "..")) {
        return error_set(error, ERROR_INVALID, "a world's name has 1 to %d bytes, and is not \".\" or \"..\"",
                         LONGEST_NAME);
    }
    for (const unsigned char *at = (const unsigned char *)name; *at; at++) {
        if (*at < ' ' || *at == 0x7f) {
            return error_set(error, ERROR_INVALID, "a world's name has no control characters");
        }
    }
    return true;
}

bool host_has_room_for(Host *host, const char *name, Error *error) {
    if (name && !check_name(name, error)) {
        return false;
    }
    pthread_mutex_lock(&host->lock);
    bool is_taken = name && find_slot(host, name, NULL);
    bool is_full = (int64_t)host->worlds.count >= host->most_worlds;
    pthread_mutex_unlock(&host->lock);
    if (is_taken) {
        return error_set(error, ERROR_CONFLICT, "there is a world named \"%s\" already", name);
    }
    return !is_full ||
           error_set(error, ERROR_LIMIT, "the limit is %" PRId64 " worlds (--max-worlds): delete one first",
                     host->most_worlds);
}

static char *make_up_name(Host *host, const char *stem) {
    char *name = NULL;
    pthread_mutex_lock(&host->lock);
    for (int number = 1; !name || find_slot(host, name, NULL); number++) {
        free(name);
        name = text_format("%s-%d", stem, number);
    }
    pthread_mutex_unlock(&host->lock);
    return name;
}

// How a world comes to be. `begin` gives it its run and publishes it.
typedef struct WorldOrigin {
    const char *name, *name_stem, *file;
    SharedHistory *history;
    bool (*begin)(HostedWorld *world, const struct WorldOrigin *origin, Error *error);
    Branch *branch;
    int run;
} WorldOrigin;

static HostedWorld *start_world(Host *host, const WorldOrigin *origin, Error *error) {
    char *name = origin->name ? text_copy(origin->name) : make_up_name(host, origin->name_stem);
    HostedWorld *world = hosted_world_create(&host->services, origin->history, name, origin->file);
    free(name);
    count_threads(host, 1);
    if (!origin->begin(world, origin, error) || !hosted_world_start_thread(world, error)) {
        count_threads(host, -1);
        hosted_world_release(world);
        return NULL;
    }
    pthread_mutex_lock(&host->lock);
    ARRAY_PUSH(&host->worlds, hosted_world_retain(world));
    pthread_mutex_unlock(&host->lock);
    metric_add(&world_count, 1);
    return world;
}

static HostedWorld *add_world(Host *host, const WorldOrigin *origin, Error *error) {
    HostedWorld *world = NULL;
    pthread_mutex_lock(&host->adding);
    if (host->is_stopping) {
        error_set(error, ERROR_UNAVAILABLE, "the server is stopping");
    } else if (host_has_room_for(host, origin->name, error)) {
        world = start_world(host, origin, error);
    }
    pthread_mutex_unlock(&host->adding);
    branch_destroy(origin->branch);
    return world;
}

static bool begin_branch(HostedWorld *world, const WorldOrigin *origin, Error *error) {
    if (!branch_start(origin->branch, hosted_world_history(world), world->name, &world->live, error)) {
        return false;
    }
    hosted_world_publish_live(world);
    return true;
}

HostedWorld *host_open_branch(Host *host, const char *name, Branch *branch, const char *file, Error *error) {
    WorldOrigin origin = {name, "world", file, host->history, begin_branch, .branch = branch};
    return branch ? add_world(host, &origin, error) : NULL;
}

HostedWorld *host_open_scene(Host *host, const char *name, const Scene *scene, const char *file,
                             Error *error) {
    return host_open_branch(host, name, branch_from_scene(scene, 0, host->services.pool, error), file, error);
}

HostedWorld *host_fork(Host *host, const char *name, HostedWorld *source, const BranchPoint *point,
                       const Cancel *cancel, Error *error) {
    Branch *branch = branch_from_world(source, point, cancel, error);
    WorldOrigin origin = {name, "fork", source->file, source->history, begin_branch, .branch = branch};
    return branch ? add_world(host, &origin, error) : NULL;
}

static bool begin_showing(HostedWorld *world, const WorldOrigin *origin, Error *error) {
    History *history = hosted_world_history(world);
    RunInfo info;
    if (!history_run(history, MAX(origin->run, 1), &info, error)) {
        return false;
    }
    const Snapshot *last =
        history_snapshot(history, info.run, HISTORY_END, HISTORY_PREFER_POSES, NULL, error);
    if (!last) {
        return false;
    }
    world->draft.run = info.run;
    world->draft.bookmark = origin->run ? (Bookmark){0} : history_bookmark(history);
    world->draft.recorded = true;
    world->draft.exact = info.exact;
    world->draft.captured = info.captured;
    world->draft.capturing = info.captured && !info.finished;
    world->draft.halted = info.halt[0] != '\0';
    world_status_set_problem(&world->draft, info.halt);
    hosted_world_publish(world, last);
    return true;
}

HostedWorld *host_show_run(Host *host, const char *name, History *opened, int run, const char *file,
                           Error *error) {
    SharedHistory *history =
        opened ? shared_history_create(opened, true) : shared_history_retain(host->history);
    HostedWorld *world =
        add_world(host, &(WorldOrigin){name, "recording", file, history, begin_showing, .run = run}, error);
    shared_history_release(history);
    return world;
}

static bool begin_resuming(HostedWorld *world, const WorldOrigin *origin, Error *error) {
    History *history = hosted_world_history(world);
    World *resumed = history_resume_run(history, origin->run, world->services->pool, NULL, error);
    if (!resumed) {
        return false;
    }
    world->live = live_run_start(history, resumed, origin->run);
    world->live.batches_at_tick = world_is_edited(resumed) ? BATCHES_UNCOUNTED : 0;
    hosted_world_publish_live(world);
    return true;
}

HostedWorld *host_resume_run(Host *host, const char *name, int run, const char *file, Error *error) {
    return add_world(host, &(WorldOrigin){name, "world", file, host->history, begin_resuming, .run = run},
                     error);
}
