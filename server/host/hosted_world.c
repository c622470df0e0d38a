#include "server/host/hosted_world.h"

#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "server/host/world_internal.h"

HostedWorld *hosted_world_create(const WorldServices *services, SharedHistory *history, const char *name,
                                 const char *file) {
    static uint64_t last_serial;
    HostedWorld *world = NEW(HostedWorld);
    world->serial = __atomic_add_fetch(&last_serial, 1, __ATOMIC_RELAXED);
    world->services = services;
    world->history = shared_history_retain(history);
    world->name = text_copy(name);
    world->file = file ? text_copy(file) : NULL;
    world->draft = (WorldStatus){.speed = 1, .exact = true};
    pthread_mutex_init(&world->lock, NULL);
    pthread_mutex_init(&world->subscriptions_lock, NULL);
    pthread_cond_init(&world->free_to_borrow, NULL);
    state_documents_start(&world->documents);

    pthread_condattr_t monotonic;
    pthread_condattr_init(&monotonic);
    pthread_condattr_setclock(&monotonic, CLOCK_MONOTONIC);
    pthread_cond_init(&world->wake, &monotonic);
    pthread_condattr_destroy(&monotonic);
    return world;
}

HostedWorld *hosted_world_retain(HostedWorld *world) {
    refcount_retain(&world->references);
    return world;
}

void hosted_world_release(HostedWorld *world) {
    if (!world || !refcount_release(&world->references)) {
        return;
    }
    state_documents_finish(&world->documents);
    recent_snapshots_clear(&world->recent);
    if (world->latest) {
        snapshot_release(world->latest);
    }
    shared_history_release(world->history);
    ARRAY_FREE(&world->subscriptions);
    pthread_cond_destroy(&world->wake);
    pthread_cond_destroy(&world->free_to_borrow);
    pthread_mutex_destroy(&world->subscriptions_lock);
    pthread_mutex_destroy(&world->lock);
    free(world->name);
    free(world->file);
    free(world);
}

const char *hosted_world_name(const HostedWorld *world) {
    return world->name;
}

uint64_t hosted_world_serial(const HostedWorld *world) {
    return world->serial;
}

History *hosted_world_history(const HostedWorld *world) {
    return world->history->history;
}

int64_t hosted_world_history_number(const HostedWorld *world) {
    return world->history->number;
}

AssetLibrary *hosted_world_library(HostedWorld *world) {
    pthread_mutex_lock(&world->lock);
    AssetLibrary *library = world->latest->scene->library;
    pthread_mutex_unlock(&world->lock);
    return library;
}

void world_status_set_problem(WorldStatus *status, const char *problem) {
    snprintf(status->problem, sizeof status->problem, "%.*s", (int)sizeof status->problem - 1, problem);
}

WorldStatus hosted_world_status(HostedWorld *world) {
    pthread_mutex_lock(&world->lock);
    WorldStatus status = world->status;
    pthread_mutex_unlock(&world->lock);
    return status;
}

const Snapshot *hosted_world_latest(HostedWorld *world, WorldStatus *status) {
    pthread_mutex_lock(&world->lock);
    const Snapshot *snapshot = snapshot_retain(world->latest);
    if (status) {
        *status = world->status;
    }
    pthread_mutex_unlock(&world->lock);
    return snapshot;
}

void hosted_world_subscribe(HostedWorld *world, WorldListener *listener, void *context) {
    pthread_mutex_lock(&world->subscriptions_lock);
    ARRAY_PUSH(&world->subscriptions, (Subscription){listener, context});
    pthread_mutex_unlock(&world->subscriptions_lock);
}

void hosted_world_unsubscribe(HostedWorld *world, void *context) {
    pthread_mutex_lock(&world->subscriptions_lock);
    for (size_t i = 0; i < world->subscriptions.count; i++) {
        if (world->subscriptions.items[i].context == context) {
            world->subscriptions.items[i] = world->subscriptions.items[--world->subscriptions.count];
            break;
        }
    }
    pthread_mutex_unlock(&world->subscriptions_lock);
}

static void tell_listeners(HostedWorld *world) {
    pthread_mutex_lock(&world->subscriptions_lock);
    for (size_t i = 0; i < world->subscriptions.count; i++) {
        const Subscription *subscription = &world->subscriptions.items[i];
        subscription->listener(&world->draft, world->latest, subscription->context);
    }
    pthread_mutex_unlock(&world->subscriptions_lock);
}

void hosted_world_publish(HostedWorld *world, const Snapshot *snapshot) {
    const Snapshot *replaced = snapshot ? world->latest : NULL;
    world->draft.version++;
    pthread_mutex_lock(&world->lock);
    if (world->draft.run != world->status.run) {
        recent_snapshots_clear(&world->recent);
    }
    if (snapshot) {
        world->draft.tick = snapshot->tick;
        world->latest = snapshot;
        if (snapshot->has_hash) {
            recent_snapshots_add(&world->recent, snapshot);
        }
    }
    world->status = world->draft;
    pthread_mutex_unlock(&world->lock);
    if (replaced) {
        snapshot_release(replaced);
    }
    tell_listeners(world);
}

void hosted_world_publish_live(HostedWorld *world) {
    const LiveRun *live = &world->live;
    world->draft.run = live->run;
    world->draft.exact = !live->is_inexact;
    world->draft.batches_to_replay = (int64_t)(live->to_replay.count - live->replayed);
    world->has_unpublished_ticks = false;
    world->published_at = clock_nanoseconds();
    hosted_world_publish(world, live_run_snapshot(live));
}
