// Time travel: the world, or a snapshot of it, at any tick of any run.
//
// A seek restores the nearest checkpoint and steps on from it, checking each hash. A tick that is not reached
// is ERROR_NOT_FOUND. One that another engine simulated (see `simulated_from` in RunInfo) comes from the pose
// track instead, and where that is thinned the answer is of the nearest earlier tick, which it tells.
// `cancel` and `pool` may be NULL. These take time, so keep them off simulation threads.
#pragma once

#include "replay/history.h"

enum {
    // With SNAPSHOT_CONTACTS, the flags of a snapshot. Takes the tick from the pose track if it is there: the
    // same numbers with no simulation, and no contacts. Suits trails, plots and exports.
    HISTORY_PREFER_POSES = 1 << 8,
};

// In place of a tick, for cursors: the run's last, with the commands stamped there applied. That is how its
// world was left. Another engine's run has no more than its last pose.
#define HISTORY_END ((int64_t)-1)

// A place in a history, for one thread at a time. Going on to a later tick costs only the ticks between.
typedef struct HistoryCursor HistoryCursor;

HistoryCursor *history_cursor_create(History *history, TaskPool *pool);
// Accepts NULL.
void history_cursor_destroy(HistoryCursor *cursor);

// Valid until the cursor is used again. For another engine's tick it is a posed world (posed_world.h).
const World *history_cursor_world(HistoryCursor *cursor, int run, int64_t tick, const Cancel *cancel,
                                  Error *error);
// The caller releases it.
const Snapshot *history_cursor_snapshot(HistoryCursor *cursor, int run, int64_t tick, unsigned flags,
                                        const Cancel *cancel, Error *error);

// For single reads from any thread: the history keeps a few idle cursors, and lends the one nearest to the
// tick. Give it back when done.
HistoryCursor *history_borrow_cursor(History *history, int run, int64_t tick);
void history_return_cursor(HistoryCursor *cursor);
// Borrows, reads and returns.
const Snapshot *history_snapshot(History *history, int run, int64_t tick, unsigned flags,
                                 const Cancel *cancel, Error *error);

// A world of the caller's own, to pass to history_fork_run. From another engine's tick it goes on as
// restart.h says.
World *history_seek(History *history, int run, int64_t tick, TaskPool *pool, const Cancel *cancel,
                    Error *error);
// After history_continue: makes a run live again, and gives its world at its last tick, with the commands
// stamped there applied.
World *history_resume_run(History *history, int run, TaskPool *pool, const Cancel *cancel, Error *error);
