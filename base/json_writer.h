// Writes JSON straight to a buffer, with no tree in between. Commas are added where they belong.
//
//     JsonWriter json = {.out = &buffer};
//     jw_object(&json, NULL);
//     jw_int(&json, "tick", 60);
//     jw_end(&json);
//
// `key` names the member inside an object, and is NULL elsewhere. Bytes that are not UTF-8 become U+FFFD,
// NaN and infinity become null, and `<` is escaped so that the text is safe inside a page.
#pragma once

#include <jansson.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum {
    JSON_WRITER_MAX_DEPTH = 96
};

typedef struct JsonWriter {
    Buffer *out;
    int indented_levels; // this many outer levels put each member on its own line; 0 is compact
    // With `may_give_up`, a shortage of memory frees `out` and sets `has_given_up`. Later calls do nothing.
    bool may_give_up, has_given_up;
    int depth;
    bool needs_comma;
    char closers[JSON_WRITER_MAX_DEPTH];
} JsonWriter;

void jw_object(JsonWriter *writer, const char *key);
void jw_array(JsonWriter *writer, const char *key);
// Closes the innermost object or array.
void jw_end(JsonWriter *writer);

// For a writer that may give up, when something that it was to write did not fit in memory.
void jw_give_up(JsonWriter *writer);

void jw_null(JsonWriter *writer, const char *key);
void jw_bool(JsonWriter *writer, const char *key, bool value);
void jw_int(JsonWriter *writer, const char *key, int64_t value);
void jw_float(JsonWriter *writer, const char *key, float value);
void jw_double(JsonWriter *writer, const char *key, double value);
void jw_floats(JsonWriter *writer, const char *key, const float *values, size_t count);
// NULL is written as null.
void jw_string(JsonWriter *writer, const char *key, const char *text);
void jw_strings(JsonWriter *writer, const char *key, const char *const *texts, size_t count);
// A jansson tree, with its members in their own order. NULL is written as null.
void jw_tree(JsonWriter *writer, const char *key, const json_t *tree);
// Text that is JSON already.
void jw_raw(JsonWriter *writer, const char *key, const char *json, size_t size);

// A tree as compact text, which the caller frees. It reads back to the same numbers.
char *json_tree_text(const json_t *tree);
