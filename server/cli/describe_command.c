// `orrery describe FORMAT` writes the files that `make install` puts beside the program.
#include "server/cli/help.h"

static ExitStatus describe(const CliArguments *arguments) {
    static const struct {
        const char *name;
        void (*print)(void);
    } formats[] = {
        {"man", help_print_manual}, {"bash", help_print_bash_completion}, {"zsh", help_print_zsh_completion}};
    const char *name = arguments->operands.items[0];
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (text_equal(formats[i].name, name)) {
            formats[i].print();
            return EXIT_FINE;
        }
    }
    Error error;
    error_set(&error, ERROR_INVALID, "the format is man, bash or zsh, not \"%s\"", name);
    return cli_fail(&error);
}

static const char *const examples[] = {"orrery describe man | man -l -", "source <(orrery describe bash)",
                                       NULL};

const CliCommand describe_command = {
    .name = "describe",
    .operands = "man|bash|zsh",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Print the manual page, or completion for a shell",
    .examples = examples,
    .run = describe,
    .hidden = true,
};
