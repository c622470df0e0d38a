// The manual page, in roff.
#include "base/version.h"
#include "server/cli/commands.h"
#include "server/cli/help.h"

typedef struct Term {
    const char *name, *meaning;
} Term;

static const char description[] =
    "Orrery steps rigid-body worlds, serves them over HTTP with an inspector for the browser, renders them "
    "with no display, and checks them against recorded runs. The same scene and commands give the same bits, "
    "so any tick can be sought, rendered or forked exactly. Results go to standard output; progress, "
    "warnings and errors go to standard error. `orrery --version` gives the engine's fingerprint: builds "
    "that share it replay each other's recordings.";

static const Term exit_statuses[] = {
    {"0", "Fine"},
    {"1", "A check failed"},
    {"2", "Bad usage or input. With mixed results 2 wins, then 1, then 3"},
    {"3", "Cannot judge"},
    {"130", "Interrupted"},
    {0},
};

static const Term variables[] = {
    {"ORRERY_CACHE", "The folder for imported meshes and hulls ($XDG_CACHE_HOME/orrery), or \"off\""},
    {"ORRERY_CRASH_DIR", "The folder for crash reports ($TMPDIR)"},
    {"ORRERY_TOKEN", "The token that `orrery console` sends"},
    {"TMPDIR", "The folder for uploads and for history that is not being recorded (/tmp)"},
    {0},
};

// `make install` fills in the folders.
static const Term files[] = {
    {"@DATADIR@/orrery/examples", "Scenes to start from"},
    {"@DATADIR@/doc/orrery", "The manual: scenes, HTTP, recordings, tests and rendering"},
    {"/etc/default/orrery", "Sets ORRERY_ARGUMENTS for orrery.service"},
    {0},
};

// Plain -, ' and ` would be set as typography, which cannot be pasted into a shell.
static const char *escape_of(char character) {
    switch (character) {
    case '\\':
        return "\\e";
    case '-':
        return "\\-";
    case '\'':
        return "\\(aq";
    case '`':
        return "\\(ga";
    default:
        return NULL;
    }
}

static void print_escaped(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        const char *escape = escape_of(*text);
        if (escape) {
            fputs(escape, stdout);
        } else {
            putchar(*text);
        }
    }
}

static void print_line(const char *text) {
    print_escaped(text);
    putchar('\n');
}

static void print_term(const char *name, const char *value_name, const char *meaning) {
    fputs(".TP\n\\fB", stdout);
    print_escaped(name);
    if (value_name) {
        fputs(" \\fI", stdout);
        print_escaped(value_name);
    }
    puts("\\fR");
    print_line(meaning);
}

static void print_section(const char *heading, const Term *terms) {
    printf(".SH %s\n", heading);
    for (const Term *term = terms; term->name; term++) {
        print_term(term->name, NULL, term->meaning);
    }
}

static void print_options(const CliOption *options) {
    for (const CliOption *option = options; option && option->name; option++) {
        char *names = option->letter ? text_format("-%c, --%s", option->letter, option->name)
                                     : text_format("--%s", option->name);
        print_term(names, option->value_name, option->help);
        free(names);
    }
}

static void print_command(const CliCommand *command) {
    printf(".SS orrery %s ", command->name);
    print_line(command->operands ? command->operands : "");
    print_line(command->summary);
    print_options(command->options);
    puts(".PP\nExamples:\n.RS\n.EX");
    for (const char *const *example = command->examples; example && *example; example++) {
        print_line(*example);
    }
    puts(".EE\n.RE");
}

void help_print_manual(void) {
    puts(".TH ORRERY 1 \"\" \"Orrery " ORRERY_VERSION "\"\n.nh\n.ad l\n"
         ".SH NAME\norrery \\- " HELP_TAGLINE "\n"
         ".SH SYNOPSIS\n\\fBorrery\\fR \\fICOMMAND\\fR [\\fIOPTIONS\\fR]\n"
         ".SH DESCRIPTION");
    print_line(description);
    puts(".SH COMMANDS");
    const CliCommand *command;
    for (size_t i = 0; (command = help_command_at(i)); i++) {
        print_command(command);
    }
    puts(".SH COMMON OPTIONS");
    print_options(cli_common_options);
    print_section("EXIT STATUS", exit_statuses);
    print_section("ENVIRONMENT", variables);
    print_section("FILES", files);
}
