// The words that the console has beside the commands.
#pragma once

#include "sim/features/rules/console.h"
#include "sim/features/rules/parser.h"

enum {
    CONSOLE_MOST_ROWS = 200
};

// A line that is being read.
typedef struct Console {
    Parser parser;
    Scope scope;
    ConsoleLine *line;
} Console;

typedef struct ConsoleWord {
    const char *name, *usage, *help;
    // Reads what follows the word.
    bool (*read)(Console *console);
} ConsoleWord;

// Ends with a zeroed entry.
extern const ConsoleWord console_words[];

// Fails on the first name mentioned so far that is not in the world.
bool console_check_names(Console *console);

bool console_help(Console *console);

bool console_print(Console *console);
bool console_show(Console *console);
bool console_list_bodies(Console *console);
bool console_list_joints(Console *console);
bool console_list_contacts(Console *console);
bool console_list_variables(Console *console);
bool console_list_events(Console *console);
bool console_list_rules(Console *console);
