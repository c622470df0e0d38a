// The inside of an OrreryBatch. Its worlds are the core's own, with no host, history or snapshots around
// them.
#pragma once

#include <pthread.h>

#include "library/call.h"
#include "library/episode.h"

typedef struct BatchMember {
    World *world;
    Episode episode, previous;
} BatchMember;

struct OrreryBatch {
    AssetLibrary *library;
    EpisodeSetup setup;
    char *path, *folder; // the first is NULL for a scene that was text
    Buffer warnings;
    size_t count;
    int threads;

    pthread_mutex_t lock;        // guards the rest
    _Atomic unsigned generation; // of the process that has the pool's threads
    TaskPool *pool;
    BatchMember *members;
};

typedef struct BatchCall {
    Call base;
    OrreryBatch *locked;
} BatchCall;

// Begins a call, checks the handle and takes its lock. End the call whether or not this succeeds.
bool batch_call_begin(BatchCall *call, OrreryBatch *batch, OrreryError *report);
bool batch_call_end(BatchCall *call, bool succeeded);

bool batch_check_index(const OrreryBatch *batch, size_t index, Error *error);

// Does the work for each world that `mask` picks, on the batch's threads. If it fails for any, the error is
// that of the first of them, and names it.
typedef bool MemberWork(OrreryBatch *batch, size_t index, void *context, Error *error);
bool batch_for_each(OrreryBatch *batch, const bool *mask, MemberWork *work, void *context, Error *error);
