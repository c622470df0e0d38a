// Work that is split among machines. Each shard prints one document, and the documents merge into one:
//
//     {"command": "test", "work": "<digest>", "total": 64, "shard": [1, 4], "results": [{"index": 0, ...}]}
#pragma once

#include <jansson.h>

#include "base/cancel.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/progress.h"
#include "base/text.h"
#include "replay/shard.h"

// Does the piece of work at `index`, on any thread, and returns its result.
typedef json_t *ShardWork(size_t index, void *context);

typedef struct ShardPlan {
    const char *command;
    const TextList *names; // one for each piece of the whole work; shards merge only if these agree
    Shard shard;
    int threads; // 0 is one for each CPU
    const Cancel *cancel;
    const Progress *progress;
    ShardWork *work;
    void *context;
} ShardPlan;

// Returns the shard's document. If it is cancelled, the pieces that had not started are left out.
json_t *shard_run(const ShardPlan *plan);

// Merges the documents in the files at `paths`, and adds to `gaps` whatever keeps the result from
// being whole. A file that is absent or empty is a gap too, since that is what a job that died leaves.
json_t *shards_merge(const char *const *paths, size_t count, const char *command, const Limits *limits,
                     TextList *gaps, Error *error);
