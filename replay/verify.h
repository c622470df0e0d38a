// Simulates a recorded run again, and checks all that is stored of it: hashes, events, poses and checkpoints.
#pragma once

#include "replay/diff/comparison.h"
#include "server/cli/cli.h"

typedef struct Verdict {
    ExitStatus status;
    Error reason;     // unless it is fine
    int64_t bad_tick; // the first that differs, or -1
    History *anew;    // the run as it goes now, which `comparison` compares the recording with; or NULL
    Comparison comparison;
    TextList commands; // the batches stamped just before `bad_tick`
} Verdict;

typedef void VerdictVisit(const RunInfo *run, const Verdict *verdict, void *context);

// Verifies each of `runs`, and returns the worst status. `pool` and `cancel` may be NULL.
ExitStatus runs_verify(History *history, const RunList *runs, TaskPool *pool, const Cancel *cancel,
                       VerdictVisit *visit, void *context);
// Adds lines for a person. The first sums it up.
void verdict_describe(const Verdict *verdict, const RunInfo *run, TextList *lines);
