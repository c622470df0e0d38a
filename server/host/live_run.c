#include "server/host/live_run.h"

#include <inttypes.h>

#include "base/log.h"
#include "base/metrics.h"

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
    return history_is_sound(live->history, error);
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
        if (!live_run_apply(live, live->to_replay.items[live->replayed++].batch, &error)) {
            log_warning("run %d passes over the replayed commands of tick %" PRId64 ": %s", live->run, tick,
                        error.message);
        }
    }
}

static void finish(LiveRun *live) {
    if (!live->finished) {
        history_add_pose(live->history, live->run, live->world);
        history_finish_run(live->history, live->run, world_halt_reason(live->world));
        live->finished = true;
    }
}

bool live_run_step(LiveRun *live, Error *error) {
    if (!live_run_can_change(live, error)) {
        return false;
    }
    live_run_replay_due(live);
    live_run_forget_snapshot(live);
    live->is_changing = true;
    bool stepped = world_step(live->world, error);
    live->is_changing = false;
    if (!stepped) {
        finish(live);
        return false;
    }
    live->recorded = history_add_tick_and_share(live->history, live->run, live->world);
    live->batches_at_tick = 0;

    size_t event_count;
    world_events(live->world, &event_count);
    metric_add(&events, (double)event_count);
    metric_add(&ticks, 1);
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
