// A world that a server hosts, as other threads see it. Everything here is thread-safe and never waits.
//
// A reference stays valid after the world is deleted: its status then says `closed`, and its last snapshot
// can still be read.
#pragma once

#include "base/cancel.h"
#include "replay/bookmark.h"
#include "replay/history_cursor.h"

typedef struct HostedWorld HostedWorld;

HostedWorld *hosted_world_retain(HostedWorld *world);
// Accepts NULL.
void hosted_world_release(HostedWorld *world);
// Valid as long as the reference.
const char *hosted_world_name(const HostedWorld *world);
// Never the same for two worlds of one process, so that it can be part of a cache's key.
uint64_t hosted_world_serial(const HostedWorld *world);
// Where its runs are, and where their numbers count: the server's own history, unless the world comes from a
// recording that was opened later. Valid as long as the reference.
History *hosted_world_history(const HostedWorld *world);

// 0 for the server's own history. Worlds share their runs if they have the same number.
int64_t hosted_world_history_number(const HostedWorld *world);

// The library under the limits of its run. Commands for it are read with this, as a replay will read them.
AssetLibrary *hosted_world_library(HostedWorld *world);

typedef struct WorldStatus {
    int64_t run, tick;
    uint64_t version; // grows with every tick, command, reset and change of pace
    bool running;
    bool stepping;                         // a step is taking long enough for someone to want to end it
    float speed;                           // simulated seconds a second; 0 is as fast as it can
    int64_t overruns;                      // times that it fell further behind than it may catch up
    int64_t lost_ticks;                    // the time that those gave up, in ticks
    int64_t batches_to_replay;             // that a fork kept, and whose ticks are still to come
    int64_t ticks_taken, tick_nanoseconds; // in all its runs, and the time that they took
    Bookmark bookmark;                     // where a recording was saved, unless it was opened at a run
    bool halted;                           // a body reached NaN or infinity
    bool recorded;     // it shows a finished run of a recording: it can be read and forked, not changed
    bool exact;        // false if another engine made its run, or the run that it was forked from
    bool captured;     // that recording is a capture, which cannot be forked
    bool capturing;    // and is not finished: the world keeps up with it, and is `running` while ticks come
    bool closed;       // it was deleted, or the server is stopping
    char problem[512]; // why it halted or paused itself, or ""
} WorldStatus;

WorldStatus hosted_world_status(HostedWorld *world);
// The world now, with no contacts, and optionally the status that goes with it. The caller releases it.
const Snapshot *hosted_world_latest(HostedWorld *world, WorldStatus *status);

#define TICK_NOW HISTORY_END

// A place in a world's history.
typedef struct Moment {
    int64_t run;  // 0 is the current one
    int64_t tick; // or TICK_NOW: the end of the run, as commands have left it
} Moment;

// ERROR_NOT_FOUND if `tick` is past `last_tick`.
bool tick_check_reached(int run, int64_t tick, int64_t last_tick, Error *error);
// Fills in the moment's defaults from the history, and describes its run. ERROR_NOT_FOUND if it is not
// reached.
bool hosted_world_locate(HostedWorld *world, Moment *moment, RunInfo *info, Error *error);
// Whether the moment is the one that a status and its snapshot show.
bool moment_is_present(Moment moment, const WorldStatus *status, const Snapshot *latest);

typedef struct SnapshotQuery {
    Moment moment;
    unsigned flags;       // as for world_snapshot; they apply to the snapshot at `moment` alone
    const char *around;   // optional: only this body's contacts are wanted; must last until the answer
    int earlier;          // also this many earlier ticks, or as many as there are
    int stride;           // ticks between those; 0 is 1
    bool on_worker;       // even if the snapshots are at hand: for a reader whose work grows with the world
    const Cancel *cancel; // optional; must last until the answer
} SnapshotQuery;

// Borrowed: retain the snapshots that you keep.
typedef struct SnapshotAnswer {
    int64_t run;
    bool exact;                     // false if it comes from the pose track of another engine
    const Snapshot *snapshot;       // at the moment
    const Snapshot *const *earlier; // oldest first
    size_t earlier_count;
} SnapshotAnswer;

// One of `answer` and `error` is NULL. A tick not yet reached is ERROR_NOT_FOUND.
typedef void SnapshotDone(const SnapshotAnswer *answer, const Error *error, void *context);

// Calls `done` exactly once: before returning if the snapshots are at hand, as the latest few are, and else
// on a worker. The live world never waits for a seek.
void hosted_world_read(HostedWorld *world, const SnapshotQuery *query, SnapshotDone *done, void *context);

// Called by the thread that owns the world, after each change of its status, and last with `closed` set. It
// must be quick, and must not subscribe or unsubscribe. A world that runs flat out tells of some hundred
// ticks a second.
typedef void WorldListener(const WorldStatus *status, const Snapshot *snapshot, void *context);

// `context` tells subscriptions apart. Hold a reference to the world until you unsubscribe.
void hosted_world_subscribe(HostedWorld *world, WorldListener *listener, void *context);
// Returns once no call of that listener is running, so do not hold a lock that it takes.
void hosted_world_unsubscribe(HostedWorld *world, void *context);
