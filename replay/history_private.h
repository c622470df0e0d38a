// What the files that make up a History share.
//
// There are two locks. `database_lock` is held while SQL runs, and is taken first. `lock` guards what
// simulation threads touch, and is only ever held for a moment.
#pragma once

#include <pthread.h>

#include "replay/history_cursor.h"
#include "replay/pose_track.h"
#include "sim/assets/library.h"

enum {
    CACHED_SCENES = 8,
    IDLE_CURSORS = 4,
};

#define MOST_TICKS ((int64_t)1 << 53)
#define CAPTURE_ENGINE_PREFIX "capture:"

// What the writer knows of a run. Guarded by `database_lock`.
typedef struct StoredRun {
    int64_t last_tick;
    bool is_changed; // since its row was written
    bool is_finished;
    bool is_trimmed;       // by the budget, down to `last_tick`
    int64_t lasting_bytes; // about what it has stored that the budget cannot drop while it is live
    PoseWriter poses;
} StoredRun;

// A run's own rows are its ticks after `fork_tick` and its commands from `fork_tick` on. Earlier ones are its
// base's; with no base, it has them all. A fork of another engine's run is a restart, and `fork_tick` is its
// own too. Guarded by `lock`, and never freed before its history.
typedef struct HistoryRun {
    int number, parent;
    int base;   // the ancestor whose own rows hold `fork_tick`, or 0
    int origin; // the end of the chain of bases: runs with one origin have one scene
    int64_t fork_tick, last_tick;
    int64_t first_own_tick;
    int64_t restart_tick; // its own or that of the nearest base that has one, or -1
    double rate;
    WorldLimits limits; // constant, and its origin's
    char *world, *engine, *halt;
    bool finished, dropped;
    bool is_overgrown;     // see history_run_may_grow
    const Scene *scene;    // while it is live
    size_t unsaved_work;   // since the last checkpoint; belongs to whichever thread has its world
    bool wants_checkpoint; // likewise
    StoredRun stored;
} HistoryRun;

typedef enum WriteJobKind {
    JOB_BEGIN,
    JOB_BATCH,
    JOB_TICK,
    JOB_POSE,
    JOB_FINISH,
    JOB_RESUME,
} WriteJobKind;

// Work for the writer. It owns what it points to, but for the run.
typedef struct WriteJob {
    WriteJobKind kind;
    HistoryRun *run;
    int64_t tick;
    Hash hash;
    const Scene *scene;
    const CommandBatch *batch;
    const Snapshot *pose;
    size_t pose_bytes; // about what the pose does not share with the one before
    Buffer events;     // see event_log_append
    Buffer checkpoint;
    AssetSet assets; // that a capture's pose is the first to use
    char *halt;
} WriteJob;

typedef ARRAY(WriteJob) WriteJobList;

typedef struct CachedScene {
    int origin;
    const Scene *scene;
} CachedScene;

struct History {
    HistoryOptions options; // with the defaults filled in
    char *path;
    char *name;     // for messages
    int given_runs; // this many came from a file that was opened to read; the budget leaves them alone

    pthread_mutex_t lock;
    ARRAY(HistoryRun *) runs;
    CachedScene scenes[CACHED_SCENES]; // most recently used first
    ARRAY(HistoryCursor *) idle_cursors;
    WriteJobList jobs;
    size_t job_bytes;
    int64_t commit_deadline; // on the monotonic clock; 0 if nothing waits for a commit
    pthread_cond_t has_work, has_room;
    bool is_closing;
    Cancel hurry;
    bool has_failed; // atomic; `failure` is constant once it is set
    Error failure;
    pthread_t writer;

    pthread_mutex_t database_lock;
    Database *database;
    int claim; // see recording_file_write; -1 unless a named file is being written
    bool is_read_only, in_transaction;
    ARRAY(HistoryRun *) changed_runs;
    Compressor compressor;
    int64_t size_to_thin_at;
    bool is_outgrown; // atomic: dropping all that it may has not brought it within its budget
};

// history.c

// These need `lock`. The first gives NULL, with an error, if there is no such run or it was dropped.
HistoryRun *history_find_run(History *history, int run, Error *error);
// Retains the scene, and returns one that no longer fits for the caller to release, or NULL.
const Scene *history_cache_scene(History *history, int origin, const Scene *scene);

// The history's library, under the limits of a run that exists.
AssetLibrary *history_run_library(History *history, int run);

// Fails unless the run has reached the tick. `info` may be NULL.
bool history_check_tick(History *history, int run, int64_t tick, RunInfo *info, Error *error);
// Sets an error about missing or unreadable rows, and returns false.
bool history_damaged(History *history, Error *error, const char *format, ...) PRINTF_LIKE(3);
// Fails with ERROR_CONFLICT, and says what to do, unless this engine reproduces that tick of the run.
bool run_check_simulated(const RunInfo *info, int64_t tick, Error *error);
// Works out what follows from a run's `base`, `fork_tick` and `engine`.
void history_link_run(const History *history, HistoryRun *run);
// Makes a finished or killed run live again.
void history_revive_run(History *history, int run, const Scene *scene);

// history_capture.c

// The history retains the pose, and takes over the rest. Zeroed, it is a tick of which nothing is known.
typedef struct CapturedTick {
    const Snapshot *pose;
    Buffer events;
    AssetSet assets;
} CapturedTick;

// Returns the number of the new run, which history_finish_run ends.
int history_begin_capture(History *history, const Scene *scene, const char *engine,
                          const CapturedTick *first);
void history_add_captured_tick(History *history, int run, const CapturedTick *tick);
// Of the run's own poses; 0 if it has none.
bool history_first_pose_tick(History *history, int run, int64_t *tick, Error *error);

// history_open.c

// A RecordingFill, whose context is the history.
bool history_fill_copy(Database *to, void *context, Error *error);

// history_read.c

// Ticks whose rows one run holds.
typedef struct Span {
    int run;
    int64_t from, to;
} Span;

typedef ARRAY(Span) SpanList;

typedef enum SpanKind {
    SPAN_TICKS,
    SPAN_COMMANDS
} SpanKind;

// Splits a range among the run and its bases, earliest first.
bool history_spans(History *history, int run, int64_t from, int64_t to, SpanKind kind, SpanList *spans,
                   Error *error);
// The latest tick from `from` to `to` that has a checkpoint, or -1. Unpacks it unless `checkpoint` is NULL.
bool history_checkpoint(History *history, int run, int64_t from, int64_t to, int64_t *tick,
                        Buffer *checkpoint, Error *error);
AssetFetch history_fetch_asset;

// history_writer.c

void history_start_writer(History *history);
void history_stop_writer(History *history);
// Needs `lock`, which it gives up while it waits for room.
void history_wait_for_room(History *history);
// Needs `lock`. Takes over what the job owns.
void history_push_job(History *history, const WriteJob *job);
void write_job_free(WriteJob *job);

// Takes the database, with every job so far stored in it.
Database *history_enter(History *history);
// Gives it back, and reports whether the SQL since history_enter went well.
bool history_leave(History *history, Error *error);
// Needs the database. A failure becomes the history's.
void history_commit(History *history);
// Needs the database. Fails if a write has, or the file is gone.
bool history_check_kept(History *history, Error *error);

// history_rows.c: these need the database.

void history_store_job(History *history, const WriteJob *job);
// Stores the poses that are waiting for their segments to fill, and the runs' last ticks.
void history_store_changed_runs(History *history);
void event_log_append(Buffer *log, const Event *event);

// history_budget.c: these need the database.

int64_t history_used_bytes(History *history);
bool history_is_over_budget(History *history);
// In a transaction.
void history_keep_budget(History *history);
