// Simulates a recorded run again, and checks all that is stored of it: hashes, events, poses and checkpoints.
#pragma once

#include "replay/check_status.h"
#include "replay/diff/comparison.h"

typedef struct Verdict {
    CheckStatus status;
    Error reason;     // unless it is fine
    int64_t bad_tick; // the first that differs, or -1
    History *anew;    // the run as it goes now, which `comparison` compares the recording with; or NULL
    Comparison comparison;
    TextList commands; // the batches stamped just before `bad_tick`
} Verdict;

// Each may be NULL.
typedef struct VerifyOptions {
    TaskPool *pool;
    const Cancel *cancel;
    const Progress *progress;
} VerifyOptions;

typedef void VerdictVisit(const RunInfo *run, const Verdict *verdict, void *context);

// Verifies each of `runs`, and returns the worst status.
CheckStatus runs_verify(History *history, const RunList *runs, const VerifyOptions *options,
                        VerdictVisit *visit, void *context);
// Adds lines for a person. The first sums it up.
void verdict_describe(const Verdict *verdict, const RunInfo *run, TextList *lines);
