#include "base/text.h"

#include <ctype.h>
#include <string.h>

char *text_copy(const char *text) {
    return memory_copy(text, strlen(text) + 1);
}

static char *text_vformat(const char *format, va_list arguments) {
    Buffer text = {0};
    buffer_vprintf(&text, format, arguments);
    return buffer_take(&text);
}

char *text_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

bool text_equal(const char *a, const char *b) {
    return a == b || (a && b && strcmp(a, b) == 0);
}

bool text_is_one_of(const char *text, const char *const *words) {
    while (*words && !text_equal(*words, text)) {
        words++;
    }
    return *words != NULL;
}

bool text_starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool text_ends_with(const char *text, const char *suffix) {
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

void text_append_list(Buffer *out, const char *const *words, size_t count, const char *conjunction) {
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && i + 1 == count) {
            buffer_printf(out, " %s ", conjunction);
        } else if (i > 0) {
            buffer_append_text(out, ", ");
        }
        buffer_append_text(out, words[i]);
    }
}

bool text_matches(const char *text, const char *pattern) {
    // Only the latest star is ever retried, which keeps the cost to the product of the two lengths.
    const char *after_star = NULL;
    const char *retry_from = NULL;
    while (*text) {
        if (*pattern == '*') {
            after_star = ++pattern;
            retry_from = text;
        } else if (*pattern == '?') {
            pattern++;
            text += text_character_size(text);
        } else if (*pattern == *text) {
            pattern++;
            text++;
        } else if (after_star) {
            pattern = after_star;
            retry_from += text_character_size(retry_from);
            text = retry_from;
        } else {
            return false;
        }
    }
    return pattern[strspn(pattern, "*")] == '\0';
}

void text_append_position(Buffer *out, const char *file, const char *text, size_t offset) {
    int line = 1;
    int column = 1;
    for (size_t i = 0; i < offset && text[i]; i += text_character_size(text + i)) {
        if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n')) {
            line++;
            column = 1;
        } else {
            column++;
        }
    }
    if (file) {
        buffer_printf(out, "%s:%d:%d", file, line, column);
    } else {
        buffer_printf(out, "line %d, column %d", line, column);
    }
}

enum {
    LONGEST_SUGGESTED_WORD = 48
};

// Insertions, deletions, replacements and swaps of neighbours, ignoring letter case.
static size_t edit_distance(const char *a, const char *b) {
    size_t a_length = strnlen(a, LONGEST_SUGGESTED_WORD);
    size_t b_length = strnlen(b, LONGEST_SUGGESTED_WORD);
    uint8_t edits[LONGEST_SUGGESTED_WORD + 1][LONGEST_SUGGESTED_WORD + 1];
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                edits[i][j] = (uint8_t)(i + j);
                continue;
            }
            bool differs = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            int least = MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
            least = MIN(least, edits[i - 1][j - 1] + differs);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                least = MIN(least, edits[i - 2][j - 2] + 1);
            }
            edits[i][j] = (uint8_t)least;
        }
    }
    return edits[a_length][b_length];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    size_t distance = edit_distance(suggestion->word, candidate);
    // A word that was cut short, or run on, is nearer than its count of edits says.
    bool shares_start =
        text_starts_with(candidate, suggestion->word) || text_starts_with(suggestion->word, candidate);
    if (shares_start && strlen(suggestion->word) >= 3 && strlen(candidate) >= 3) {
        distance = MIN(distance, 2);
    }
    if (!suggestion->best || distance < suggestion->distance) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

bool suggestion_is_close(const Suggestion *suggestion) {
    size_t length = strlen(suggestion->word);
    return suggestion->best && suggestion->distance < length && suggestion->distance <= MAX(2, length / 3);
}

bool suggestion_fail(const Suggestion *suggestion, ErrorKind kind, const char *thing, Error *error) {
    if (suggestion_is_close(suggestion)) {
        return error_set(error, kind, "no %s is named \"%s\"; did you mean \"%s\"?", thing, suggestion->word,
                         suggestion->best);
    }
    return error_set(error, kind, "no %s is named \"%s\"", thing, suggestion->word);
}

void text_list_add(TextList *list, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ARRAY_PUSH(list, text_vformat(format, arguments));
    va_end(arguments);
}

void text_list_add_once(TextList *list, const char *format, ...) {
    if (!list) {
        return;
    }
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < list->count; i++) {
        if (text_equal(list->items[i], text)) {
            free(text);
            return;
        }
    }
    ARRAY_PUSH(list, text);
}

void text_list_free(TextList *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i]);
    }
    ARRAY_FREE(list);
}
