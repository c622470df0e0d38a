// A world that shows a capture which is still being written, by this program or another, and keeps up with
// it.
#include "base/clock.h"
#include "base/log.h"
#include "server/host/world_internal.h"

enum {
    SECOND = 1000 * 1000 * 1000,
    LOOK_NANOSECONDS = SECOND / 30,
    // With no new tick for this long, its program counts as paused, and is looked for less often.
    QUIET_NANOSECONDS = SECOND,
    QUIET_LOOK_NANOSECONDS = SECOND / 4,
};

// False if the world is being closed.
static bool rest(HostedWorld *world, int64_t nanoseconds) {
    int64_t due = clock_nanoseconds() + nanoseconds;
    pthread_mutex_lock(&world->lock);
    if (!cancel_requested(&world->closing)) {
        pthread_cond_timedwait(&world->wake, &world->lock, &(struct timespec){due / SECOND, due % SECOND});
    }
    pthread_mutex_unlock(&world->lock);
    return !cancel_requested(&world->closing);
}

static bool keep_up(HostedWorld *world, HistoryCursor *cursor, int64_t *last_tick, Error *error) {
    History *history = hosted_world_history(world);
    WorldStatus *status = &world->draft;
    RunInfo info;
    if (!history_catch_up(history, (int)status->run, error) ||
        !history_run(history, (int)status->run, &info, error)) {
        return false;
    }
    const Snapshot *latest = NULL;
    if (info.last_tick > *last_tick) {
        latest = history_cursor_snapshot(cursor, info.run, info.last_tick, 0, &world->closing, error);
        if (!latest) {
            return false;
        }
        *last_tick = info.last_tick;
        world->published_at = clock_nanoseconds();
    }
    bool is_running = !info.finished && clock_nanoseconds() - world->published_at < QUIET_NANOSECONDS;
    if (latest || info.finished || is_running != status->running) {
        status->running = is_running;
        status->capturing = !info.finished;
        status->halted = info.halt[0] != '\0';
        world_status_set_problem(status, info.halt);
        hosted_world_publish(world, latest);
    }
    return true;
}

void hosted_world_follow_capture(HostedWorld *world) {
    WorldStatus *status = &world->draft;
    HistoryCursor *cursor = history_cursor_create(hosted_world_history(world), NULL);
    int64_t last_tick = status->tick;
    Error error;
    bool is_sound = true;
    while (is_sound && status->capturing &&
           rest(world, status->running ? LOOK_NANOSECONDS : QUIET_LOOK_NANOSECONDS)) {
        is_sound = keep_up(world, cursor, &last_tick, &error);
    }
    history_cursor_destroy(cursor);
    if (!is_sound) {
        log_error("world \"%s\" no longer follows its capture: %s", world->name, error.message);
        world_status_set_problem(status, error.message);
    }
    if (status->capturing) {
        status->running = status->capturing = false;
        hosted_world_publish(world, NULL);
    }
}
