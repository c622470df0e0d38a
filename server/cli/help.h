// Help text, made from the tables of commands and options.
#pragma once

#include <stdio.h>

#include "server/cli/cli.h"

void help_print_overview(FILE *out);
void help_print_command(const CliCommand *command);
