// All the runs of one server or command, in one SQLite file: a recording. Thread-safe.
//
// The functions in this header that write only hand their work to a writer thread, so a simulation thread
// may call them: they wait only while its bounded queue is full. Reads (history_read.h, history_cursor.h)
// see all that was handed over before them, and may wait for the disk.
//
//     int run = history_begin_run(history, "main", world, 0);
//     if (batch_apply(world, batch, error)) { history_add_batch(history, run, batch); }
//     if (world_step(world, error)) { history_add_tick(history, run, world); }
//     history_finish_run(history, run, world_halt_reason(world));
#pragma once

#include "base/cancel.h"
#include "sim/formats/command_batch.h"
#include "sim/world/world.h"

typedef struct History History;

enum {
    HISTORY_FORMAT_VERSION = 1,
    HISTORY_CHECKPOINT_TICKS = 60,
    HISTORY_NEVER = -1,
};

// For temporary files. A named file has no budget unless it is given one.
#define HISTORY_DEFAULT_BUDGET_BYTES ((int64_t)2 << 30)
#define HISTORY_NO_BUDGET ((int64_t)1 << 60)

// Zeroed but for `library`, these are the defaults.
typedef struct HistoryOptions {
    AssetLibrary *library; // must outlive the history, which is one of its stores meanwhile
    const char *path;      // the file to write; NULL for a temporary one, which closing removes
    bool force;            // replace `path` if it exists
    int pose_every;        // ticks between poses (1), or HISTORY_NEVER
    int checkpoint_every;  // ticks between checkpoints (60, or more while most sleep), or HISTORY_NEVER
    // Past it, the oldest finished runs go, then poses and checkpoints are thinned.
    int64_t budget_bytes;
    bool keeps_no_ticks; // for history_create with no `path`: it only numbers the runs, and reads fail
} HistoryOptions;

// Whether the file is an SQLite database, and so no scene. Opening it tells whether it is one of ours.
bool history_is_recording(const char *path);
// Whether it also carries our application id, for picking recordings out of a folder.
bool history_is_ours(const char *path);

History *history_create(const HistoryOptions *options, Error *error);
// Never changes the file at `path`, and does not trust it. New runs go to a copy: `options->path`, made at
// once, or else a temporary file, made by the first write.
History *history_open(const char *path, const HistoryOptions *options, Error *error);
// Opens `path` to write on in place; see history_resume_run. `options->path` is not used.
History *history_continue(const char *path, const HistoryOptions *options, Error *error);
// Changes `limits` to those of a recording's run, for a scene that will be compared with it. Leaves them if
// the file or the run cannot be read, which opening it will report.
void history_adopt_limits(const char *path, int run, Limits *limits);
// Fails if recording to `options->path` would replace `source`, the scene or recording that is being read.
bool history_check_destination(const char *source, const HistoryOptions *options, Error *error);
// Commits everything and leaves one file. Returns false if anything was lost. Accepts NULL.
bool history_close(History *history, Error *error);

AssetLibrary *history_library(const History *history);
// False, with an error that says so, if it was made with `keeps_no_ticks`. Its runs may then begin at any
// tick.
bool history_keeps_ticks(const History *history, Error *error);
// The file that was named, or NULL for a temporary one.
const char *history_path(const History *history);

// Starts a run at `world`, which is at tick 0 and unedited, and returns its number. `parent` is 0, or the run
// that it replaces with another seed or scene: it shares no ticks with that one.
int history_begin_run(History *history, const char *world_name, const World *world, int parent);
// Starts a run that shares `parent`'s history through the tick of `world`, which came from seeking there, and
// none of its commands from that tick on. Returns its number, or 0. If another engine simulated that tick,
// the new run has its own hash and checkpoint for it.
int history_fork_run(History *history, const char *world_name, const World *world, int parent, Error *error);
// Call after batch_apply succeeds. The batch is stamped with the run's last tick.
void history_add_batch(History *history, int run, const CommandBatch *batch);
// Call after each world_step that succeeds.
void history_add_tick(History *history, int run, const World *world);
// The same, for a caller that may want the tick's snapshot too. It releases that, which is NULL if none was
// due.
const Snapshot *history_add_tick_and_share(History *history, int run, const World *world);
// Stores the pose of the tick that was added last, even if the track is thinned.
void history_add_pose(History *history, int run, const World *world);
// Nothing more will be added, so the budget may drop it. `halt_reason` may be NULL.
void history_finish_run(History *history, int run, const char *halt_reason);

// Has the tick that is added next checkpointed, unless none are.
void history_want_checkpoint(History *history, int run);

// Returns once all that was handed over is on disk. Without it, that takes under a second. Fails if the file
// has been deleted.
bool history_flush(History *history, Error *error);
// For a program that is stopping: the recorder no longer waits for as long as another has the file locked.
void history_hurry(History *history);
// Fails with ERROR_LIMIT if a temporary history has outgrown its budget, and this run has had its share.
// Cheap enough for every tick.
bool history_run_may_grow(History *history, int run, Error *error);
// Whether the queue is less than half full, so that a few small additions will not wait.
bool history_has_room(History *history);

// False once a write has failed, as on a full disk. The file keeps what was committed, and all later writes
// are lost: stop stepping and refuse commands. Cheap enough for every tick.
bool history_is_sound(History *history, Error *error);

typedef struct RunInfo {
    int run;
    int parent;        // or 0
    bool shares_ticks; // with its parent, through `fork_tick`
    int64_t fork_tick; // where it left its parent
    int64_t last_tick; // every tick from 0 to this one can be read
    double rate;       // ticks a second
    bool finished;     // false for a live run, and for one whose program was killed
    bool exact;        // this engine reproduces it from its scene
    bool captured;     // another engine handed over its states (capture/capture.h); it is never simulated
    // The first tick that this engine reproduces: 0 if it is exact, where it left another engine's run if it
    // is descended from one, and otherwise INT64_MAX. Earlier ticks are read from their poses.
    int64_t simulated_from;
    WorldLimits limits; // that it was made under, and is always simulated under
    char world[256];    // its world's name
    char engine[64];    // the fingerprint of the engine that made it, or "capture:" and a name
    char halt[512];     // why its world halted, or ""
} RunInfo;

typedef ARRAY(RunInfo) RunList;

// These two answer from memory. A run that does not exist, or that the budget dropped, is ERROR_NOT_FOUND.
bool history_run(History *history, int run, RunInfo *info, Error *error);
// Appends, in order of number.
void history_runs(History *history, RunList *runs);
// For a file that another program is still writing: takes in how far the run has come by now.
bool history_catch_up(History *history, int run, Error *error);
// Fails with ERROR_CONFLICT for a capture, and says that `work`, such as "a fork", needs simulation.
bool run_check_not_captured(const RunInfo *info, const char *work, Error *error);
// Writes members into an open object: "run", "world", "parent", "fork_tick", "ticks" and so on.
void run_info_write(JsonWriter *writer, const RunInfo *info);
