// Reads the characters of the rule language. There are no tokens: `arm/*` is one name in one place and
// three things in another, so the parser asks for what it expects. Each call passes over spaces and
// comments first, but never over the end of a line, and moves on only if it finds what was asked for.
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/json_tree.h"
#include "base/text.h"

enum {
    RULES_MAX_BYTES = 256 * 1024
};

typedef struct Scanner {
    const char *file; // for messages, or NULL
    const char *text, *at;
    Arena *arena; // holds the text, and all that is read from it
    Error *error;
} Scanner;

// Copies the text. Fails if it is past the limit.
bool scanner_start(Scanner *scanner, const char *file, const char *text, Arena *arena, Error *error);

// The next character that matters.
const char *scan_peek(Scanner *scanner);
// Whether an action ends here: at a semicolon, or at the end of the line.
bool scan_is_at_end(Scanner *scanner);
bool scan_expect_end(Scanner *scanner);

bool scan_symbol(Scanner *scanner, const char *symbol);
bool scan_expect_symbol(Scanner *scanner, const char *symbol);
// Only as a whole word.
bool scan_keyword(Scanner *scanner, const char *keyword);
bool scan_sees_keyword(Scanner *scanner, const char *keyword);

// These give NULL if there is none, and set no error.
// Letters, digits and underscores, but not a digit first.
const char *scan_identifier(Scanner *scanner);
// An identifier that may also have `/`, `-`, `*` and `?`.
const char *scan_name(Scanner *scanner);
// Likewise, but from where it stands, and keeping nothing. Returns whether there was one.
bool scan_skip_name(Scanner *scanner);
// Anything up to a space or a semicolon.
const char *scan_bare(Scanner *scanner);

// A JSON string, list or object on one line, which the arena keeps alive. NULL, and an error, if there is
// none.
struct json_t *scan_json(Scanner *scanner);
// A name, bare or in quotes. NULL, and an error that asks for `what`, if there is none.
const char *scan_expect_name(Scanner *scanner, const char *what);

bool starts_identifier(const char *at);

// These set an error that starts with the line and column of `at`, and return false.
bool scan_fail(const Scanner *scanner, const char *at, const char *format, ...) PRINTF_LIKE(3);
// For an error that is set already.
bool scan_blame(const Scanner *scanner, const char *at);
// "expected WHAT, not" whatever is next.
bool scan_fail_expected(Scanner *scanner, const char *what);
// "unknown THING", with the suggestion.
bool scan_fail_unknown(const Scanner *scanner, const char *at, const char *thing,
                       const Suggestion *suggestion);
