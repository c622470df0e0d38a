#include "server/host/live_run.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/memory_reserve.h"
#include "base/metrics.h"
#include "replay/history_cursor.h"

enum {
    // Recovering after such a tick must not take it again.
    SLOW_TICK_NANOSECONDS = 100 * 1000 * 1000,
    RECOVERY_TRIES = 3,
};

static Metric ticks = {.name = "orrery_ticks_total", .help = "Ticks simulated by hosted worlds"};
static Metric commands = {.name = "orrery_commands_total", .help = "External commands applied"};
static Metric refusals = {.name = "orrery_refused_batches_total", .help = "Batches of commands refused"};
static Metric events = {.name = "orrery_events_total", .help = "Events in hosted worlds"};

LiveRun live_run_start(History *history, World *world, int run) {
    RunInfo info;
    bool is_inexact = history_run(history, run, &info, NULL) && !info.exact;
    return (LiveRun){.history = history, .world = world, .run = run, .is_inexact = is_inexact};
}

bool live_run_can_change(const LiveRun *live, Error *error) {
    const char *halt = world_halt_reason(live->world);
    if (halt) {
        return error_set(error, ERROR_CONFLICT,
                         "the world has halted (%s): reset it, or fork an earlier tick", halt);
    }
    return history_is_sound(live->history, error) && history_run_may_grow(live->history, live->run, error);
}

void live_run_forget_snapshot(LiveRun *live) {
    snapshot_release(live->recorded);
    live->recorded = NULL;
}

bool live_run_apply(LiveRun *live, const CommandBatch *batch, Error *error) {
    if (!live_run_can_change(live, error)) {
        return false;
    }
    if (batch->commands.count == 0) {
        return true;
    }
    live->is_changing = true;
    bool is_applied = batch_apply(live->world, batch, error);
    live->is_changing = false;
    if (!is_applied) {
        metric_add(&refusals, 1);
        return false;
    }
    live_run_forget_snapshot(live);
    history_add_batch(live->history, live->run, batch);
    live->batches_at_tick++;
    metric_add(&commands, (double)batch->commands.count);
    return true;
}

void live_run_replay_due(LiveRun *live) {
    int64_t tick = world_tick(live->world);
    while (live->replayed < live->to_replay.count && live->to_replay.items[live->replayed].tick <= tick) {
        Error error;
        if (!live_run_apply(live, live->to_replay.items[live->replayed++].batch, &error) &&
            !world_is_abandoned(live->world)) {
            log_warning("run %d passes over the replayed commands of tick %" PRId64 ": %s", live->run, tick,
                        error.message);
        }
        if (world_is_abandoned(live->world)) {
            live->replayed--;
            return;
        }
    }
}

static void finish(LiveRun *live) {
    if (!live->finished) {
        history_add_pose(live->history, live->run, live->world);
        const char *halt = world_is_abandoned(live->world) ? NULL : world_halt_reason(live->world);
        history_finish_run(live->history, live->run, halt);
        live->finished = true;
    }
}

bool live_run_step(LiveRun *live, const Interruption *interruption, Error *error) {
    if (!live_run_can_change(live, error)) {
        return false;
    }
    live_run_replay_due(live);
    if (world_is_abandoned(live->world)) {
        return error_set(error, ERROR_MEMORY, "%s", world_halt_reason(live->world));
    }
    live_run_forget_snapshot(live);
    int64_t started = clock_nanoseconds();
    live->is_changing = true;
    bool stepped = world_step_unless(live->world, interruption, error);
    live->is_changing = false;
    if (!stepped) {
        if (!world_is_abandoned(live->world)) {
            finish(live);
        }
        return false;
    }
    if (clock_nanoseconds() - started > SLOW_TICK_NANOSECONDS) {
        history_want_checkpoint(live->history, live->run);
    }
    live->recorded = history_add_tick_and_share(live->history, live->run, live->world);
    live->batches_at_tick = 0;

    size_t event_count;
    world_events(live->world, &event_count);
    metric_add(&events, (double)event_count);
    metric_add(&ticks, 1);
    return true;
}

// The memory that a world lacked may be held by other work, which is about to give up too.
static World *seek_end_patiently(const LiveRun *live, TaskPool *pool, const Cancel *cancel, Error *error) {
    for (int tries = 1;; tries++) {
        memory_wait_for_reserve(cancel);
        World *world = history_seek(live->history, live->run, HISTORY_END, pool, cancel, error);
        if (world || error->kind != ERROR_MEMORY || tries == RECOVERY_TRIES) {
            return world;
        }
    }
}

bool live_run_recover(LiveRun *live, TaskPool *pool, const Cancel *cancel) {
    Error error;
    bool may_recover =
        !live->finished && !cancel_requested(cancel) && history_keeps_ticks(live->history, NULL);
    World *world = may_recover ? seek_end_patiently(live, pool, cancel, &error) : NULL;
    if (!world) {
        if (may_recover && !cancel_requested(cancel)) {
            log_error("run %d cannot go back to its last good tick: %s", live->run, error.message);
        }
        finish(live);
        return false;
    }
    world_destroy(live->world);
    live->world = world;
    return true;
}

const Snapshot *live_run_snapshot(const LiveRun *live) {
    return live->recorded ? snapshot_retain(live->recorded) : world_snapshot(live->world, 0);
}

void live_run_close(LiveRun *live) {
    live_run_forget_snapshot(live);
    if (live->world) {
        finish(live);
        world_destroy(live->world);
    }
    batch_list_free(&live->to_replay);
    *live = (LiveRun){0};
}
