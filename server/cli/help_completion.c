// Completion scripts for bash and zsh.
#include <string.h>

#include "server/cli/commands.h"
#include "server/cli/help.h"

typedef void OptionPrinter(const CliOption *option);

static void print_options(const CliCommand *command, OptionPrinter *print) {
    const CliOption *tables[] = {command->options, cli_common_options};
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        for (const CliOption *option = tables[i]; option && option->name; option++) {
            print(option);
        }
    }
}

static bool takes_path(const CliOption *option) {
    const char *value = option->value_name;
    return value && (strstr(value, "FILE") || strstr(value, "DIR"));
}

static void print_name(const CliOption *option) {
    printf(" --%s", option->name);
}

static void print_name_if_no_file_follows(const CliOption *option) {
    if (option->value_name && !takes_path(option)) {
        print_name(option);
        if (option->letter) {
            printf(" -%c", option->letter);
        }
    }
}

// With no suggestions, `-o default` has bash offer files.
void help_print_bash_completion(void) {
    const CliCommand *command;
    fputs("_orrery() {\n"
          "    local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} options valued\n"
          "    COMPREPLY=()\n"
          "    if [[ $COMP_CWORD == 1 || ($COMP_CWORD == 2 && $previous == help) ]]; then\n"
          "        mapfile -t COMPREPLY < <(compgen -W '--help --version",
          stdout);
    for (size_t i = 0; (command = help_command_at(i)); i++) {
        printf(" %s", command->name);
    }
    puts("' -- \"$word\")\n        return\n    fi\n    case ${COMP_WORDS[1]} in");
    for (size_t i = 0; (command = help_command_at(i)); i++) {
        printf("    %s)\n        options='", command->name);
        print_options(command, print_name);
        fputs("'\n        valued='", stdout);
        print_options(command, print_name_if_no_file_follows);
        puts(" ' ;;");
    }
    puts("    esac\n"
         "    if [[ $valued == *\" $previous \"* ]]; then\n"
         "        compopt +o default 2>/dev/null\n"
         "    elif [[ $word == -* ]]; then\n"
         "        mapfile -t COMPREPLY < <(compgen -W \"$options\" -- \"$word\")\n"
         "    fi\n"
         "    return 0\n"
         "}\n"
         "complete -o default -F _orrery orrery");
}

// For the inside of a single-quoted specification, where `special` characters have a meaning.
static void print_zsh_text(const char *text, const char *special) {
    for (; *text; text++) {
        if (*text == '\'') {
            fputs("'\\''", stdout);
        } else {
            printf("%s%c", strchr(special, *text) ? "\\" : "", *text);
        }
    }
}

static void print_zsh_spelling(const CliOption *option, const char *spelling, const char *value_marker) {
    printf(" \\\n        '%s%s%s[", option->repeats ? "*" : "", spelling,
           option->value_name ? value_marker : "");
    print_zsh_text(option->help, "[]:\\");
    putchar(']');
    if (option->value_name) {
        putchar(':');
        print_zsh_text(option->value_name, ":\\");
        fputs(takes_path(option) ? ":_files" : ": ", stdout);
    }
    putchar('\'');
}

static void print_zsh_option(const CliOption *option) {
    char *spelling = text_format("--%s", option->name);
    print_zsh_spelling(option, spelling, "=");
    free(spelling);
    if (option->letter) {
        print_zsh_spelling(option, (char[]){'-', option->letter, '\0'}, "+");
    }
}

void help_print_zsh_completion(void) {
    const CliCommand *command;
    puts("#compdef orrery\n\nlocal -a subcommands=(");
    for (size_t i = 0; (command = help_command_at(i)); i++) {
        printf("    '%s:", command->name);
        print_zsh_text(command->summary, "");
        puts("'");
    }
    puts(")\n"
         "if (( CURRENT == 2 )); then\n"
         "    _describe command subcommands\n"
         "    return\n"
         "fi\n"
         "shift words\n"
         "(( CURRENT-- ))\n"
         "case $words[1] in\n"
         "help)\n"
         "    _describe command subcommands ;;");
    for (size_t i = 0; (command = help_command_at(i)); i++) {
        printf("%s)\n    _arguments '*:file:_files'", command->name);
        print_options(command, print_zsh_option);
        puts(" ;;");
    }
    puts("esac");
}
