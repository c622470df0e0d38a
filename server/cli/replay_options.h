// The flags that the commands over recordings and tests share, read into the typed options of replay/.
#pragma once

#include "replay/history.h"
#include "replay/testing/shards.h"
#include "replay/testing/test_spec.h"
#include "server/cli/cli.h"

// Entries for a table of CliOption.
// clang-format off
#define RECORD_CLI_OPTIONS \
    {.name = "record", .value_name = "FILE", .help = "Write a recording"}, \
    {.name = "force", .help = "Let --record replace a file that exists"}, \
    {.name = "poses", .value_name = "N", .help = "Record poses every N ticks, or never with 0 (1)"}, \
    {.name = "checkpoints", .value_name = "N", .help = "Record a checkpoint every N ticks, or never with 0 (60)"}, \
    {.name = "history-budget", .value_name = "MIB", \
     .help = "Drop old runs and thin the rest past this size (2048 without --record, none with it)"}

#define RUN_CLI_OPTION {.name = "run", .value_name = "N", .help = "Which run of a recording: a number, or last (1)"}

#define EXPERIMENT_CLI_OPTIONS \
    {.name = "experiments", .value_name = "N", .help = "Simulate at most this often to find a failure's causes (200)"}, \
    {.name = "experiment-seconds", .value_name = "S", .help = "And for at most this long (10)"}

#define TEST_TICKS_CLI_OPTION \
    {.name = "ticks", .value_name = "N", .help = "How long to run (a recording's length, or a scene's test's)"}

#define JOBS_CLI_OPTION \
    {.name = "jobs", .letter = 'j', .value_name = "N", .help = "How many to run at once (one for each CPU)"}

#define SHARD_CLI_OPTIONS \
    JOBS_CLI_OPTION, \
    {.name = "shard", .value_name = "I/N", .help = "Run only the Ith of N parts, from 1"}, \
    {.name = "json", .help = "Print the results as JSON, which --merge reads"}, \
    {.name = "merge", .help = "Run nothing: the operands are the JSON results of shards"}
// clang-format on

// Fills in all but `library`.
bool record_options_read(const CliArguments *arguments, HistoryOptions *options, Error *error);
// The value of an option such as RUN_CLI_OPTION, for the recording at `path` or else the first operand.
bool run_option_read_for(const CliArguments *arguments, const char *name, const char *path, int *run,
                         Error *error);
bool run_option_read(const CliArguments *arguments, const char *name, int *run, Error *error);
// Reads EXPERIMENT_CLI_OPTIONS, for a search that Ctrl-C ends and that has no pool.
bool experiment_options_read(const CliArguments *arguments, ExperimentBudget *budget, Error *error);
// Reads "A:B", or "A" for both, where A is at most B. Leaves an end as it is if that was not given.
bool range_option_read(const CliArguments *arguments, const char *name, int64_t *from, int64_t *to,
                       Error *error);
// Reads TEST_TICKS_CLI_OPTION, and moves the test's end there.
bool test_ticks_read(const CliArguments *arguments, const RunSource *source, TestSpec *spec, int64_t *ticks,
                     Error *error);
// Fails if the option names a scene or a recording. In `--junit scenes/*.json`, the first scene would be
// taken for the report's name.
bool report_option_check(const CliArguments *arguments, const char *option, Error *error);

// From `--shard I/N`; 1/1 if it was not given.
bool shard_option_read(const CliArguments *arguments, Shard *shard, Error *error);
// Reads `shard` and `threads` from --shard and --jobs.
bool shard_plan_read(const CliArguments *arguments, ShardPlan *plan, Error *error);

// For commands that read states, which another engine's recording has only where it has poses.
void run_source_warn_if_inexact(const RunSource *source);
