// The flags of the commands that record.
#pragma once

#include "replay/history.h"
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

#define RUN_CLI_OPTION {.name = "run", .value_name = "N", .help = "Which run of a recording (1)"}
// clang-format on

// Fills in all but `library`.
bool record_options_read(const CliArguments *arguments, HistoryOptions *options, Error *error);
// The value of an option such as RUN_CLI_OPTION.
bool run_option_read(const CliArguments *arguments, const char *name, int *run, Error *error);
// Reads "A:B", or "A" for both, where A is at most B. Leaves an end as it is if that was not given.
bool range_option_read(const CliArguments *arguments, const char *name, int64_t *from, int64_t *to,
                       Error *error);
