// Strings: copies, lists, encodings, numbers, patterns and spelling suggestions.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/buffer.h"
#include "base/memory.h"

// The caller frees these.
__attribute__((returns_nonnull)) char *text_copy(const char *text);
__attribute__((returns_nonnull)) char *text_format(const char *format, ...) PRINTF_LIKE(1);

// Either may be NULL.
bool text_equal(const char *a, const char *b);
// `words` ends with NULL.
bool text_is_one_of(const char *text, const char *const *words);
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
// Appends "a, b and c", where `conjunction` is "and".
void text_append_list(Buffer *out, const char *const *words, size_t count, const char *conjunction);
// `*` matches any run of characters, and `?` one.
bool text_matches(const char *text, const char *pattern);

// These accept the whole of `text` or nothing, and only finite numbers.
bool text_to_int(const char *text, int64_t *value);
bool text_to_double(const char *text, double *value);

typedef struct NumberText {
    char text[32];
} NumberText;

NumberText text_from_int(int64_t value);
// The shortest text that reads back to the same bits; "nan", "inf" or "-inf" if there is none.
NumberText text_from_float(float value);
NumberText text_from_double(double value);

// The length in bytes of the valid UTF-8 character at `text`, or 0. `code_point` may be NULL.
size_t text_decode_utf8(const char *text, size_t size, uint32_t *code_point);
// The bytes in the first character of a string. A byte that is not UTF-8 counts as a character.
size_t text_character_size(const char *text);
// How many of the first `size` bytes are whole characters of UTF-8.
size_t text_valid_size(const char *text, size_t size);
bool text_is_utf8(const char *text, size_t size);
// What is no character becomes U+FFFD.
void text_append_utf8(Buffer *out, uint32_t code_point);
// A copy of UTF-8 in Unicode's form NFC, where a letter and its accent are one character.
char *text_composed(const char *text, size_t size);
// Appends a text file's contents as UTF-8: drops a byte order mark, and converts UTF-16 that has one.
void text_decode_file(const void *bytes, size_t size, Buffer *utf8);

// A copy that is safe on a terminal: control characters and bytes that are not UTF-8 are spelt as escapes.
char *text_printable(const char *text, bool keep_lines);

// Appends where the byte at `offset` is: "FILE:3:7", or "line 3, column 7" if `file` is NULL.
void text_append_position(Buffer *out, const char *file, const char *text, size_t offset);

// Finds the known word nearest to a misspelt one: set `word`, offer each candidate, then read `best`,
// which stays NULL if nothing was offered. `distance` counts the edits between the two.
typedef struct Suggestion {
    const char *word;
    const char *best;
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
// Whether `best` is near enough to be what was meant.
bool suggestion_is_close(const Suggestion *suggestion);

// Sets the error `no THING is named "word"`, with the suggestion if it is close. Returns false.
bool suggestion_fail(const Suggestion *suggestion, ErrorKind kind, const char *thing, Error *error);

// Owns its strings. Empty when zeroed.
typedef ARRAY(char *) TextList;

void text_list_add(TextList *list, const char *format, ...) PRINTF_LIKE(2);
// Adds nothing if the list has this text already, or if `list` is NULL. Suits warnings.
void text_list_add_once(TextList *list, const char *format, ...) PRINTF_LIKE(2);
void text_list_free(TextList *list);
