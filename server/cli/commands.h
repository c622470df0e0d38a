// The table of commands.
#pragma once

#include "server/cli/cli.h"

// In the order of the help. Ends with NULL.
extern const CliCommand *const cli_commands[];

// The options that every command takes.
extern const CliOption cli_common_options[];

// Sets the log level, and fills in the arguments' limits.
bool cli_apply_common_options(CliArguments *arguments, Error *error);
