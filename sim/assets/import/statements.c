#include "sim/assets/import/statements.h"

#include <string.h>

static bool is_blank(char character) {
    return character != 0 && (unsigned char)character <= ' ';
}

static char *skip_blanks(char *text) {
    while (is_blank(*text)) {
        text++;
    }
    return text;
}

static char *cut_line(Statements *statements) {
    char *line = statements->rest;
    char *end = strchrnul(line, '\n');
    statements->line++;
    while (*end && end > line && end[-1] == '\\' && *skip_blanks(line) != '#') {
        end[-1] = end[0] = ' ';
        end = strchrnul(end, '\n');
        statements->line++;
    }
    statements->rest = *end ? end + 1 : end;
    *end = 0;

    // Names such as "Material#1" and "Material #1" hold a hash too.
    for (char *hash = strchr(line, '#'); hash; hash = strchr(hash + 1, '#')) {
        bool is_in_name = hash > line && (!is_blank(hash[-1]) || (hash[1] >= '0' && hash[1] <= '9'));
        if (!is_in_name) {
            end = hash;
            break;
        }
    }
    while (end > line && is_blank(end[-1])) {
        end--;
    }
    *end = 0;
    return skip_blanks(line);
}

char *statements_word(Statements *statements) {
    char *word = statements->arguments;
    char *end = word;
    while (*end && !is_blank(*end)) {
        end++;
    }
    if (end == word) {
        return NULL;
    }
    statements->arguments = skip_blanks(end);
    *end = 0;
    return word;
}

bool statements_next(Statements *statements) {
    while (*statements->rest) {
        statements->arguments = cut_line(statements);
        statements->keyword = statements_word(statements);
        if (statements->keyword && statements->keyword[0] != '#') {
            return true;
        }
    }
    return false;
}
