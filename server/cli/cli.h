// The command line: one table of commands, and for each a table of options that drives parsing and help.
//
// A command is one file that defines a CliCommand. Results go to standard output; progress, warnings and
// errors go to standard error.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cancel.h"
#include "base/error.h"
#include "base/limits.h"
#include "base/memory.h"
#include "base/progress.h"
#include "base/text.h"
#include "replay/check_status.h"

typedef enum ExitStatus {
    EXIT_FINE = 0,
    EXIT_CHECK_FAILED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_CANNOT_JUDGE = 3,
    EXIT_INTERRUPTED = 130,
} ExitStatus;

typedef struct CliOption {
    const char *name;       // "port" for --port; `-` and `_` are the same inside it
    char letter;            // 'o' for -o, or 0
    const char *value_name; // "N" in the help; NULL for a switch
    const char *help;
    bool repeats;
} CliOption;

typedef struct CliValue {
    const CliOption *option;
    const char *text; // "" for a switch
} CliValue;

typedef struct CliArguments {
    const struct CliCommand *command;
    ARRAY(const char *) operands;
    ARRAY(CliValue) values;
    Limits limits; // from the --max-* flags
} CliArguments;

typedef struct CliCommand {
    const char *name;
    const char *operands;              // "SCENE|RECORDING" in the help
    int least_operands, most_operands; // the most is -1 for any number
    const char *summary;
    const CliOption *options;    // ends with a zeroed entry
    const char *const *examples; // whole command lines; ends with NULL
    ExitStatus (*run)(const CliArguments *arguments);
    bool hidden; // for the program's own child processes
} CliCommand;

// Every command also takes --help, --quiet, --verbose and the --max-* flags of base/limits.h.
int cli_main(int argc, char **argv);

bool cli_has(const CliArguments *arguments, const char *name);
// NULL if it was not given. `index` counts the uses of an option that repeats.
const char *cli_text(const CliArguments *arguments, const char *name);
const char *cli_text_at(const CliArguments *arguments, const char *name, size_t index);
// These leave `*value` as it is if the option was not given.
bool cli_int(const CliArguments *arguments, const char *name, int64_t low, int64_t high, int64_t *value,
             Error *error);
bool cli_double(const CliArguments *arguments, const char *name, double low, double high, double *value,
                Error *error);

// Prints the error, and returns EXIT_INTERRUPTED if it is ERROR_CANCELLED and EXIT_BAD_INPUT otherwise.
ExitStatus cli_fail(const Error *error);
void cli_print_warnings(const TextList *warnings);
// Writes the text and a newline to standard output.
void cli_print(const Buffer *text);
// Indents its first two levels.
void cli_print_tree(const json_t *tree);
// For results that hold users' text: writes each line after `indent`, with control characters escaped.
void cli_print_lines(const TextList *lines, const char *indent);
ExitStatus exit_status_of(CheckStatus status);
// With mixed results 2 wins, then 1, then 3.
ExitStatus exit_status_worst(ExitStatus a, ExitStatus b);

// From the first call on, SIGINT and SIGTERM set the returned flag; a second signal ends the program.
const Cancel *cli_cancel_on_signal(void);

// Redraws one line of progress, a few times a second, if standard error is a terminal. Thread-safe.
void cli_progress(const char *label, int64_t done, int64_t total);
void cli_progress_end(void);
// The same two, for work outside this folder.
extern const Progress cli_terminal_progress;
