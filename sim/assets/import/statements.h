// Private to this folder: splits OBJ and MTL text into statements, in place.
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Statements {
    char *rest;  // the text, with LF line ends
    size_t line; // of the latest statement, from 1
    char *keyword;
    char *arguments; // trimmed, and without a comment
} Statements;

// Passes over blank lines and comments, and joins a line that ends in a backslash to the next.
bool statements_next(Statements *statements);
// Cuts the first word off the arguments. NULL if none is left.
char *statements_word(Statements *statements);
