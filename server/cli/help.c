#include "server/cli/help.h"

#include "server/cli/commands.h"

const CliCommand *help_command_at(size_t index) {
    for (const CliCommand *const *command = cli_commands; *command; command++) {
        if (!(*command)->hidden && index-- == 0) {
            return *command;
        }
    }
    return NULL;
}

void help_print_overview(FILE *out) {
    fputs("Orrery: " HELP_TAGLINE ".\n\nUsage: orrery COMMAND [OPTIONS]\n\nCommands:\n", out);
    const CliCommand *command;
    for (size_t i = 0; (command = help_command_at(i)); i++) {
        fprintf(out, "  %-10s %s\n", command->name, command->summary);
    }
    fputs("\n`orrery COMMAND --help` gives options and examples, and `orrery --version` the engine "
          "fingerprint.\n"
          "Exit status: 0 fine, 1 a check failed, 2 bad usage or input, 3 cannot judge.\n",
          out);
}

static void print_options(const char *heading, const CliOption *options) {
    if (!options || !options->name) {
        return;
    }
    printf("\n%s:\n", heading);
    for (const CliOption *option = options; option->name; option++) {
        Buffer usage = {0};
        if (option->letter) {
            buffer_printf(&usage, "-%c, ", option->letter);
        }
        buffer_printf(&usage, "--%s %s", option->name, option->value_name ? option->value_name : "");
        printf("  %-26s %s\n", usage.data, option->help);
        buffer_free(&usage);
    }
}

void help_print_command(const CliCommand *command) {
    printf("Usage: orrery %s %s [OPTIONS]\n\n%s\n", command->name, command->operands ? command->operands : "",
           command->summary);
    print_options("Options", command->options);
    print_options("Common options", cli_common_options);
    if (command->examples) {
        printf("\nExamples:\n");
        for (const char *const *example = command->examples; *example; example++) {
            printf("  %s\n", *example);
        }
    }
}
