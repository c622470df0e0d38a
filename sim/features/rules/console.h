// The console: the words of the rule language a line at a time, with queries and pacing. This only works out
// what a line asks for. Whoever hosts the world carries that out.
#pragma once

#include "base/json_writer.h"
#include "sim/world/world.h"

typedef enum ConsoleWish {
    CONSOLE_ANSWERED, // `output` is all there is to it
    CONSOLE_APPLY,    // `commands`, as one batch
    CONSOLE_STEP,     // `ticks`
    CONSOLE_PAUSE,
    CONSOLE_RESUME, // at `speed`
    CONSOLE_RESET,  // to `ticks`
    CONSOLE_FORK,   // as `name`, at `ticks`, or now if that is negative
    CONSOLE_STATUS,
} ConsoleWish;

// Empty when zeroed.
typedef struct ConsoleLine {
    ConsoleWish wish;
    Buffer output;
    json_t *commands;
    int64_t ticks;
    float speed;
    char *name;
} ConsoleLine;

// Numbers and tags in commands take their values from the world as it is. Free `line` whatever this returns.
bool console_read_line(const char *text, const World *world, ConsoleLine *line, Error *error);
void console_line_free(ConsoleLine *line);

// The member "words", for completion: each with its name, usage, help and keys.
void console_write_words(JsonWriter *writer);
