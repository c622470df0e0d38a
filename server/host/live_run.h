// A world together with its recording: every change goes to both or to neither. For one thread at a time.
#pragma once

#include "replay/history_read.h"

// More than there can be, for a tick whose batches were applied by an earlier process.
#define BATCHES_UNCOUNTED (SIZE_MAX / 2)

typedef struct LiveRun {
    History *history;
    World *world; // NULL when there is no run
    int run;
    bool is_inexact;        // it is descended from another engine's run
    BatchList to_replay;    // external commands that a fork kept, in order
    size_t replayed;        // how many of those have had their turn
    size_t batches_at_tick; // applied since the current tick began
    bool finished;
    bool is_changing;         // a child of fork() must not use a world that it finds so
    const Snapshot *recorded; // the world as it is now, if the recording took a snapshot of that
} LiveRun;

// Takes over `world`, which is at the end of that run.
LiveRun live_run_start(History *history, World *world, int run);
// Fails if the world has halted, or if the recording can take no more.
bool live_run_can_change(const LiveRun *live, Error *error);
bool live_run_apply(LiveRun *live, const CommandBatch *batch, Error *error);
// Applies the kept commands that are stamped with the current tick. One that no longer fits is logged and
// passed over.
void live_run_replay_due(LiveRun *live);
// Replays what is due, and advances one tick. A world that halts finishes its run. One that is abandoned
// (world.h), here or by a batch, needs live_run_recover. `interruption` may be NULL.
bool live_run_step(LiveRun *live, const Interruption *interruption, Error *error);
// Takes the world from the recording again, at the run's end. If that fails it stays halted.
bool live_run_recover(LiveRun *live, TaskPool *pool, const Cancel *cancel);
// The caller releases it.
const Snapshot *live_run_snapshot(const LiveRun *live);
// Makes the next snapshot a new one.
void live_run_forget_snapshot(LiveRun *live);
// Finishes the run and destroys the world.
void live_run_close(LiveRun *live);
