// Reads of a hosted world at any moment: from what it has published, from its live state between two
// ticks, or from its history on a worker.
#include <inttypes.h>

#include "replay/history_cursor.h"
#include "server/host/world_internal.h"

typedef struct Read {
    HostedWorld *world;
    SnapshotQuery query;
    SnapshotDone *done;
    void *context;
    int run;
    bool exact;
    bool is_of_end; // no tick was named
    const Snapshot *snapshot;
    ARRAY(const Snapshot *) earlier; // NULL where it is not yet found
} Read;

bool tick_check_reached(int run, int64_t tick, int64_t last_tick, Error *error) {
    return tick <= last_tick ||
           error_set(error, ERROR_NOT_FOUND, "run %d has not reached tick %" PRId64 ": its last is %" PRId64,
                     run, tick, last_tick);
}

bool hosted_world_locate(HostedWorld *world, Moment *moment, RunInfo *info, Error *error) {
    int run = (int)(moment->run ? moment->run : hosted_world_status(world).run);
    if (!history_run(hosted_world_history(world), run, info, error) ||
        !tick_check_reached(run, moment->tick, info->last_tick, error)) {
        return false;
    }
    *moment = (Moment){run, moment->tick == TICK_NOW ? info->last_tick : moment->tick};
    return true;
}

static void finish(Read *read, const Error *error) {
    SnapshotAnswer answer = {read->run, read->exact, read->snapshot, read->earlier.items,
                             read->earlier.count};
    read->done(error ? NULL : &answer, error, read->context);
    for (size_t i = 0; i < read->earlier.count; i++) {
        snapshot_release(read->earlier.items[i]);
    }
    snapshot_release(read->snapshot);
    ARRAY_FREE(&read->earlier);
    hosted_world_release(read->world);
    free(read);
}

static int64_t earlier_tick(const Read *read, size_t index) {
    return read->query.moment.tick - (int64_t)(read->earlier.count - index) * read->query.stride;
}

// Once the moment is known, takes all that the recent snapshots have. Returns whether that is everything.
static bool take_recent(Read *read) {
    const SnapshotQuery *query = &read->query;
    int64_t earlier_count = MIN(query->earlier, query->moment.tick / query->stride);
    while ((int64_t)read->earlier.count < earlier_count) {
        ARRAY_PUSH(&read->earlier, NULL);
    }
    HostedWorld *world = read->world;
    pthread_mutex_lock(&world->lock);
    bool is_complete = read->run == world->status.run;
    if (is_complete) {
        if (!read->snapshot && query->flags == 0) {
            read->snapshot = recent_snapshots_find(&world->recent, query->moment.tick);
        }
        for (size_t i = 0; i < read->earlier.count; i++) {
            read->earlier.items[i] = recent_snapshots_find(&world->recent, earlier_tick(read, i));
            is_complete = is_complete && read->earlier.items[i];
        }
    }
    pthread_mutex_unlock(&world->lock);
    return is_complete && read->snapshot;
}

static bool seek_missing(Read *read, HistoryCursor *cursor, Error *error) {
    const SnapshotQuery *query = &read->query;
    for (size_t i = 0; i < read->earlier.count; i++) {
        const Snapshot **earlier = &read->earlier.items[i];
        if (!*earlier) {
            *earlier = history_cursor_snapshot(cursor, read->run, earlier_tick(read, i), HISTORY_PREFER_POSES,
                                               query->cancel, error);
        }
        if (!*earlier) {
            return false;
        }
    }
    if (!read->snapshot) {
        unsigned flags = query->flags ? query->flags : HISTORY_PREFER_POSES;
        int64_t tick = read->is_of_end ? HISTORY_END : query->moment.tick;
        read->snapshot = history_cursor_snapshot(cursor, read->run, tick, flags, query->cancel, error);
    }
    return read->snapshot != NULL;
}

static void finish_from_history(void *context) {
    Read *read = context;
    Error error;
    int64_t first_tick = read->is_of_end && read->earlier.count == 0 ? HISTORY_END : earlier_tick(read, 0);
    HistoryCursor *cursor = history_borrow_cursor(hosted_world_history(read->world), read->run, first_tick);
    bool found = seek_missing(read, cursor, &error);
    history_return_cursor(cursor);
    finish(read, found ? NULL : &error);
}

static void finish_found(void *context) {
    finish(context, NULL);
}

static void proceed(Read *read) {
    Error error;
    RunInfo info;
    if (!read->snapshot) {
        if (!hosted_world_locate(read->world, &read->query.moment, &info, &error)) {
            finish(read, &error);
            return;
        }
        read->run = info.run;
        read->exact = info.exact;
    }
    bool is_complete = take_recent(read);
    const WorldServices *services = read->world->services;
    if (is_complete && !read->query.on_worker) {
        finish(read, NULL);
    } else if (!work_pool_add(is_complete ? services->answering : services->workers,
                              is_complete ? finish_found : finish_from_history, read, &error)) {
        finish(read, &error);
    }
}

static void accept_present(Read *read, const WorldStatus *status, const Snapshot *snapshot) {
    read->run = (int)status->run;
    read->exact = status->exact;
    read->snapshot = snapshot;
    read->query.moment = (Moment){status->run, snapshot->tick};
}

bool moment_is_present(Moment moment, const WorldStatus *status, const Snapshot *latest) {
    return (moment.run == 0 || moment.run == status->run) &&
           (moment.tick == TICK_NOW || (moment.tick == latest->tick && latest->has_hash && !status->halted));
}

static const Snapshot *take_snapshot(const World *world, const SnapshotQuery *query, Error *error) {
    if (!query->around) {
        return world_snapshot_if_it_fits(world, query->flags, 0, error);
    }
    const BodyState *state = world_find_body(world, query->around);
    return state ? world_snapshot_if_it_fits(world, SNAPSHOT_CONTACTS, state->body->id, error)
                 : world_snapshot(world, 0);
}

static void take_live(const Outcome *outcome, const Error *error, void *context) {
    Read *read = context;
    if (error) {
        finish(read, error);
        return;
    }
    if (moment_is_present(read->query.moment, outcome->status, outcome->snapshot)) {
        Error shortage;
        const Snapshot *snapshot = take_snapshot(outcome->live->world, &read->query, &shortage);
        if (!snapshot) {
            finish(read, &shortage);
            return;
        }
        accept_present(read, outcome->status, snapshot);
    }
    read->query.on_worker = true; // so that the reader cannot delay a tick
    proceed(read);
}

void hosted_world_read(HostedWorld *world, const SnapshotQuery *query, SnapshotDone *done, void *context) {
    Read *read = NEW(Read);
    *read = (Read){.world = hosted_world_retain(world), .query = *query, .done = done, .context = context};
    read->is_of_end = query->moment.tick == TICK_NOW;
    read->query.stride = MAX(query->stride, 1);

    WorldStatus status;
    const Snapshot *latest = hosted_world_latest(world, &status);
    bool is_present = moment_is_present(query->moment, &status, latest);
    if (is_present && query->flags == 0) {
        accept_present(read, &status, snapshot_retain(latest));
    }
    snapshot_release(latest);
    if (is_present && query->flags != 0 && !status.recorded) {
        hosted_world_order(world, &(Order){ORDER_LOOK, .done = take_live, .context = read});
    } else {
        proceed(read);
    }
}
