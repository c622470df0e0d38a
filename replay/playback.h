// Steps a world without threads, feeding it the external commands of a recorded run, and recording it anew.
// Seeking, `run`, `verify` and `test` are all this.
#pragma once

#include "replay/history_read.h"

// Why a step failed.
typedef enum PlaybackFault {
    PLAYBACK_FILE_FAULT, // a recording could not be read or written, or the caller gave up
    PLAYBACK_REFUSED,    // a recorded command does not apply
    PLAYBACK_HALTED,
    PLAYBACK_DIVERGED, // the new tick has another hash than the recorded one
} PlaybackFault;

// Set the first members, and zero the rest.
typedef struct Playback {
    World *world;    // playback_free destroys it
    History *script; // where commands come from, or NULL
    int script_run;
    bool checks_hashes; // against the script's, as far as it goes
    bool skips_refused; // a recorded command that no longer applies is a warning
    History *record;    // where commands and ticks go, or NULL
    int record_run;

    PlaybackFault fault;
    TextList skipped; // why, for each batch that was skipped

    // What was read ahead: the batches stamped before `window_end`, and the hashes that follow them.
    int64_t window_start, window_end;
    BatchTextList batches;
    size_t next_batch;
    HashList hashes;
} Playback;

// Applies the commands stamped with the world's tick, if that has not been done.
bool playback_apply(Playback *playback, Error *error);
// Steps until the world is at `tick`. On a server's worker, one long seek too many is ERROR_BUSY.
// A Cancel in the middle of a tick abandons the world.
bool playback_run_to(Playback *playback, int64_t tick, const Cancel *cancel, Error *error);
// One step of any world, which a Cancel likewise abandons.
bool playback_step_unless_cancelled(World *world, const Cancel *cancel, Error *error);
// Checks the world's tick against the script's hash.
bool playback_check(Playback *playback, Error *error);
// Ends the recorded run, with a pose of its last tick.
void playback_finish(Playback *playback);
// Leaves it zeroed.
void playback_free(Playback *playback);
