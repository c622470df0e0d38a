// Work that is split among machines. Each shard prints one document, and the documents merge into one:
//
//     {"command": "test", "work": "<digest>", "total": 64, "shard": [1, 4], "results": [{"index": 0, ...}]}
#pragma once

#include <jansson.h>

#include "server/cli/cli.h"

// Does the piece of work at `index`, on any thread, and returns its result.
typedef json_t *ShardWork(size_t index, void *context);

typedef struct ShardPlan {
    const char *command;
    const TextList *names; // one for each piece of the whole work; shards merge only if these agree
    Shard shard;
    int threads; // 0 is one for each CPU
    const Cancel *cancel;
    ShardWork *work;
    void *context;
} ShardPlan;

// Reads `shard` and `threads` from --shard and --jobs.
bool shard_plan_read(const CliArguments *arguments, ShardPlan *plan, Error *error);
// Returns the shard's document. If it is cancelled, the pieces that had not started are left out.
json_t *shard_run(const ShardPlan *plan);

// Merges the documents in the files that are the operands, and adds to `gaps` whatever keeps the result from
// being whole. A file that is absent or empty is a gap too, since that is what a job that died leaves.
json_t *shards_merge(const CliArguments *arguments, const char *command, TextList *gaps, Error *error);

void shard_document_print(const json_t *document);

// clang-format off
#define SHARD_CLI_OPTIONS \
    {.name = "jobs", .letter = 'j', .value_name = "N", .help = "How many to run at once (one for each CPU)"}, \
    {.name = "shard", .value_name = "I/N", .help = "Run only the Ith of N parts, from 1"}, \
    {.name = "json", .help = "Print the results as JSON, which --merge reads"}, \
    {.name = "merge", .help = "Run nothing: the operands are the JSON results of shards"}
// clang-format on
