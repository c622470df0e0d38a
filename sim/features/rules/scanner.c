#include "sim/features/rules/scanner.h"

#include <string.h>

#include "base/json_reader.h"

bool scanner_start(Scanner *scanner, const char *file, const char *text, Arena *arena, Error *error) {
    if (strlen(text) > RULES_MAX_BYTES) {
        return error_set(error, ERROR_LIMIT, "rules are limited to %d bytes of text", RULES_MAX_BYTES);
    }
    const char *copy = arena_copy_text(arena, text);
    *scanner = (Scanner){arena_copy_optional(arena, file), copy, copy, arena, error};
    return true;
}

static bool is_identifier_start(char character) {
    return (character >= 'a' && character <= 'z') || (character >= 'A' && character <= 'Z') ||
           character == '_' || (character & 0x80);
}

// Of the space at `at`, or 0. Some keyboards give a no-break space for the one after a `#`.
static size_t space_size(const char *at) {
    return *at && strchr(" \t\r", *at) ? 1 : text_starts_with(at, "\u00a0") ? strlen("\u00a0") : 0;
}

bool starts_identifier(const char *at) {
    return is_identifier_start(*at) && !space_size(at);
}

static bool is_identifier_part(char character) {
    return is_identifier_start(character) || (character >= '0' && character <= '9');
}

static bool is_name_part(char character) {
    return is_identifier_part(character) || (character && strchr("/-*?", character));
}

// `#coin` is a tag, so a comment needs a space after its `#`.
static bool starts_comment(const char *at) {
    return (at[0] == '/' && at[1] == '/') || (at[0] == '#' && (strchr("\n#", at[1]) || space_size(at + 1)));
}

const char *scan_peek(Scanner *scanner) {
    for (size_t size; (size = space_size(scanner->at)) > 0;) {
        scanner->at += size;
    }
    if (starts_comment(scanner->at)) {
        scanner->at += strcspn(scanner->at, "\n");
    }
    return scanner->at;
}

bool scan_is_at_end(Scanner *scanner) {
    return strchr(";\n", *scan_peek(scanner)) != NULL;
}

bool scan_expect_end(Scanner *scanner) {
    return scan_is_at_end(scanner) || scan_fail_expected(scanner, "the end of the line");
}

bool scan_symbol(Scanner *scanner, const char *symbol) {
    bool found = text_starts_with(scan_peek(scanner), symbol);
    scanner->at += found ? strlen(symbol) : 0;
    return found;
}

bool scan_expect_symbol(Scanner *scanner, const char *symbol) {
    if (scan_symbol(scanner, symbol)) {
        return true;
    }
    char *quoted = text_format("\"%s\"", symbol);
    scan_fail_expected(scanner, quoted);
    free(quoted);
    return false;
}

bool scan_sees_keyword(Scanner *scanner, const char *keyword) {
    if (!text_starts_with(scan_peek(scanner), keyword)) {
        return false;
    }
    const char *next = scanner->at + strlen(keyword);
    return (!is_name_part(*next) && *next != '.') || space_size(next) > 0;
}

bool scan_keyword(Scanner *scanner, const char *keyword) {
    return scan_sees_keyword(scanner, keyword) && scan_symbol(scanner, keyword);
}

static const char *take(Scanner *scanner, size_t length) {
    if (length == 0) {
        return NULL;
    }
    char *word = arena_allocate(scanner->arena, length + 1, 1);
    memcpy(word, scanner->at, length);
    scanner->at += length;
    return word;
}

static size_t run_length(const char *at, bool (*belongs)(char character)) {
    size_t length = 0;
    while (belongs(at[length]) && !space_size(at + length)) {
        length++;
    }
    return length;
}

static const char *take_while(Scanner *scanner, bool (*belongs)(char character)) {
    return take(scanner, run_length(scanner->at, belongs));
}

static bool is_bare_part(char character) {
    return !strchr("\n;", character);
}

bool scan_skip_name(Scanner *scanner) {
    size_t length = is_identifier_start(*scanner->at) ? run_length(scanner->at, is_name_part) : 0;
    scanner->at += length;
    return length > 0;
}

const char *scan_identifier(Scanner *scanner) {
    return is_identifier_start(*scan_peek(scanner)) ? take_while(scanner, is_identifier_part) : NULL;
}

const char *scan_name(Scanner *scanner) {
    char first = *scan_peek(scanner);
    return is_identifier_start(first) || first == '*' || first == '?' ? take_while(scanner, is_name_part)
                                                                      : NULL;
}

const char *scan_bare(Scanner *scanner) {
    scan_peek(scanner);
    return take_while(scanner, is_bare_part);
}

static bool is_deeper_than(json_t *tree, int depth) {
    bool is_deeper = depth < 0;
    for (size_t i = 0; !is_deeper && i < json_array_size(tree); i++) {
        is_deeper = is_deeper_than(json_array_get(tree, i), depth - 1);
    }
    for (void *member = json_object_iter(tree); !is_deeper && member;
         member = json_object_iter_next(tree, member)) {
        is_deeper = is_deeper_than(json_object_iter_value(member), depth - 1);
    }
    return is_deeper;
}

json_t *scan_json(Scanner *scanner) {
    const char *start = scan_peek(scanner);
    json_error_t fault;
    json_t *tree = json_loadb(start, strcspn(start, "\n"),
                              JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK | JSON_REJECT_DUPLICATES, &fault);
    if (!tree) {
        bool is_cut_short = json_error_code(&fault) == json_error_premature_end_of_input;
        scan_fail(scanner, start, "%s", is_cut_short ? "this is not closed on its line" : fault.text);
        return NULL;
    }
    scanner->at += fault.position;
    json_adopt(scanner->arena, tree);
    // With the command around it, it must stay within the depth that a recording can read back.
    if (is_deeper_than(tree, JSON_MAX_DEPTH / 2)) {
        scan_fail(scanner, start, "JSON in a line is limited to a depth of %d", JSON_MAX_DEPTH / 2);
        return NULL;
    }
    return tree;
}

const char *scan_expect_name(Scanner *scanner, const char *what) {
    if (*scan_peek(scanner) == '"') {
        return json_string_value(scan_json(scanner));
    }
    const char *name = scan_name(scanner);
    if (!name) {
        scan_fail_expected(scanner, what);
    }
    return name;
}

bool scan_blame(const Scanner *scanner, const char *at) {
    Buffer place = {0};
    text_append_position(&place, scanner->file, scanner->text, (size_t)(at - scanner->text));
    error_prefix(scanner->error, "%s", place.data);
    buffer_free(&place);
    return false;
}

bool scan_fail(const Scanner *scanner, const char *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_vset(scanner->error, ERROR_INVALID, format, arguments);
    va_end(arguments);
    return scan_blame(scanner, at);
}

bool scan_fail_expected(Scanner *scanner, const char *what) {
    enum {
        MOST_QUOTED_BYTES = 60
    };
    if (scan_is_at_end(scanner)) {
        return scan_fail(scanner, scanner->at, "expected %s, but the line ends", what);
    }
    int length = (int)MIN(strcspn(scanner->at, " \t\r\n"), MOST_QUOTED_BYTES);
    return scan_fail(scanner, scanner->at, "expected %s, not \"%.*s\"", what, length, scanner->at);
}

bool scan_fail_unknown(const Scanner *scanner, const char *at, const char *thing,
                       const Suggestion *suggestion) {
    if (!suggestion->best) {
        return scan_fail(scanner, at, "unknown %s \"%s\"", thing, suggestion->word);
    }
    bool is_close = suggestion_is_close(suggestion);
    return scan_fail(scanner, at, "unknown %s \"%s\"; %s \"%s\"%s", thing, suggestion->word,
                     is_close ? "did you mean" : "the nearest is", suggestion->best, is_close ? "?" : "");
}
