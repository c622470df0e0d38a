// Help text, the manual page and shell completion, all made from the tables of commands and options.
#pragma once

#include <stdio.h>

#include "server/cli/cli.h"

#define HELP_TAGLINE "a headless, deterministic simulation server"

void help_print_overview(FILE *out);
void help_print_command(const CliCommand *command);

// These write to standard output.
void help_print_manual(void);
void help_print_bash_completion(void);
void help_print_zsh_completion(void);

// The commands that users see, from 0; NULL after the last.
const CliCommand *help_command_at(size_t index);
