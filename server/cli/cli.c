#include "server/cli/cli.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/version.h"
#include "server/cli/commands.h"
#include "server/cli/help.h"
#include "sim/fingerprint.h"

static bool names_equal(const char *name, const char *given, size_t length) {
    for (size_t i = 0; i < length; i++) {
        bool both_separators = (name[i] == '-' || name[i] == '_') && (given[i] == '-' || given[i] == '_');
        if (name[i] != given[i] && !both_separators) {
            return false;
        }
    }
    return name[length] == '\0';
}

// `word` starts with one dash or two.
static const CliOption *find_option(const CliCommand *command, const char *word, Error *error) {
    bool is_long = word[1] == '-';
    const char *name = word + (is_long ? 2 : 1);
    Suggestion suggestion = {.word = name};
    const CliOption *tables[] = {command->options, cli_common_options};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const CliOption *option = tables[i]; option && option->name; option++) {
            if (is_long ? names_equal(option->name, name, strcspn(name, "="))
                        : option->letter == name[0] && (option->value_name || !name[1])) {
                return option;
            }
            suggestion_offer(&suggestion, option->name);
        }
    }
    if (suggestion_is_close(&suggestion)) {
        error_set(error, ERROR_INVALID, "unknown option %s; did you mean --%s?", word, suggestion.best);
    } else {
        error_set(error, ERROR_INVALID, "unknown option %s; see `orrery %s --help`", word, command->name);
    }
    return NULL;
}

// The value in "--name=value" or "-xvalue", or NULL.
static const char *attached_value(const char *word) {
    if (word[1] != '-') {
        return word[2] ? word + 2 : NULL;
    }
    const char *equals = strchr(word, '=');
    return equals ? equals + 1 : NULL;
}

// Reads the option at `**words`, and leaves `*words` at the last word that it used.
static bool parse_option(CliArguments *arguments, char ***words, Error *error) {
    const CliOption *option = find_option(arguments->command, **words, error);
    if (!option) {
        return false;
    }
    const char *value = attached_value(**words);
    if (!option->value_name && value) {
        return error_set(error, ERROR_INVALID, "--%s takes no value", option->name);
    }
    if (option->value_name && !value) {
        value = *++*words;
        if (!value) {
            return error_set(error, ERROR_INVALID, "--%s needs a value: %s", option->name,
                             option->value_name);
        }
    }
    if (value && !option->repeats && cli_has(arguments, option->name)) {
        return error_set(error, ERROR_INVALID, "--%s is given twice", option->name);
    }
    ARRAY_PUSH(&arguments->values, (CliValue){option, value ? value : ""});
    return true;
}

static bool parse_words(CliArguments *arguments, char **words, Error *error) {
    bool options_ended = false;
    for (; *words; words++) {
        const char *word = *words;
        if (options_ended || word[0] != '-' || word[1] == '\0') {
            ARRAY_PUSH(&arguments->operands, word);
        } else if (text_equal(word, "--")) {
            options_ended = true;
        } else if (!parse_option(arguments, &words, error)) {
            return false;
        }
    }
    return true;
}

static bool check_operands(const CliArguments *arguments, Error *error) {
    const CliCommand *command = arguments->command;
    int count = (int)arguments->operands.count;
    if (count < command->least_operands) {
        return error_set(error, ERROR_INVALID, "`orrery %s` needs %s; see `orrery %s --help`", command->name,
                         command->operands, command->name);
    }
    if (command->most_operands >= 0 && count > command->most_operands) {
        return error_set(error, ERROR_INVALID, "unexpected argument \"%s\"; see `orrery %s --help`",
                         arguments->operands.items[command->most_operands], command->name);
    }
    return true;
}

static ExitStatus parse_and_run(const CliCommand *command, char **words) {
    CliArguments arguments = {.command = command};
    Error error;
    ExitStatus status = EXIT_FINE;
    bool parsed = parse_words(&arguments, words, &error);
    if (cli_has(&arguments, "help")) {
        help_print_command(command);
    } else if (parsed && check_operands(&arguments, &error) && cli_apply_common_options(&arguments, &error)) {
        status = command->run(&arguments);
    } else {
        status = cli_fail(&error);
    }
    ARRAY_FREE(&arguments.operands);
    ARRAY_FREE(&arguments.values);
    return status;
}

static const CliCommand *find_command(const char *name, Error *error) {
    Suggestion suggestion = {.word = name};
    for (const CliCommand *const *command = cli_commands; *command; command++) {
        if (text_equal((*command)->name, name)) {
            return *command;
        }
        if (!(*command)->hidden) {
            suggestion_offer(&suggestion, (*command)->name);
        }
    }
    if (suggestion_is_close(&suggestion)) {
        error_set(error, ERROR_INVALID, "unknown command \"%s\"; did you mean \"%s\"?", name,
                  suggestion.best);
    } else {
        error_set(error, ERROR_INVALID, "unknown command \"%s\"; see `orrery --help`", name);
    }
    return NULL;
}

static ExitStatus dispatch(int argc, char **argv) {
    if (argc < 2) {
        help_print_overview(stderr);
        return EXIT_BAD_INPUT;
    }
    if (text_equal(argv[1], "--version") || text_equal(argv[1], "version")) {
        printf("orrery %s\nengine %s\n", ORRERY_VERSION, engine_fingerprint());
        return EXIT_FINE;
    }
    bool wants_help =
        text_equal(argv[1], "--help") || text_equal(argv[1], "-h") || text_equal(argv[1], "help");
    if (wants_help && argc == 2) {
        help_print_overview(stdout);
        return EXIT_FINE;
    }
    Error error;
    const CliCommand *command = find_command(argv[wants_help ? 2 : 1], &error);
    if (!command) {
        return cli_fail(&error);
    }
    if (wants_help) {
        help_print_command(command);
        return EXIT_FINE;
    }
    return parse_and_run(command, argv + 2);
}

int cli_main(int argc, char **argv) {
    ExitStatus status = dispatch(argc, argv);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_FINE) {
        Error error;
        error_from_errno(&error, "cannot write to standard output");
        status = cli_fail(&error);
    }
    return (int)status;
}

const char *cli_text_at(const CliArguments *arguments, const char *name, size_t index) {
    for (size_t i = 0; i < arguments->values.count; i++) {
        const CliValue *value = &arguments->values.items[i];
        if (names_equal(value->option->name, name, strlen(name)) && index-- == 0) {
            return value->text;
        }
    }
    return NULL;
}

const char *cli_text(const CliArguments *arguments, const char *name) {
    return cli_text_at(arguments, name, 0);
}

bool cli_has(const CliArguments *arguments, const char *name) {
    return cli_text(arguments, name) != NULL;
}

bool cli_int(const CliArguments *arguments, const char *name, int64_t low, int64_t high, int64_t *value,
             Error *error) {
    const char *text = cli_text(arguments, name);
    int64_t parsed = *value;
    if (text && (!text_to_int(text, &parsed) || parsed < low || parsed > high)) {
        return error_set(error, ERROR_INVALID,
                         "--%s takes a whole number from %" PRId64 " to %" PRId64 ", not \"%s\"", name, low,
                         high, text);
    }
    *value = parsed;
    return true;
}

bool cli_double(const CliArguments *arguments, const char *name, double low, double high, double *value,
                Error *error) {
    const char *text = cli_text(arguments, name);
    double parsed = *value;
    if (text && (!text_to_double(text, &parsed) || parsed < low || parsed > high)) {
        return error_set(error, ERROR_INVALID, "--%s takes a number from %g to %g, not \"%s\"", name, low,
                         high, text);
    }
    *value = parsed;
    return true;
}
