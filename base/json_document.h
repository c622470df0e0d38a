// JSON as people save it: with a byte order mark, as UTF-16, with comments or with trailing commas.
// A document remembers its text, so that a fault found later in its tree still has a line and column.
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/buffer.h"
#include "base/error.h"

enum {
    JSON_MAX_DEPTH = 64
};

typedef struct JsonDocument {
    char *name; // for messages; NULL for text that is not a file
    Buffer text;
    json_t *root;
} JsonDocument;

// Refuses duplicate keys, and nesting past JSON_MAX_DEPTH. Messages start with "name:line:column".
bool json_document_parse(JsonDocument *document, const char *name, const void *bytes, size_t size,
                         Error *error);
void json_document_free(JsonDocument *document);

// The tree alone, for text that a program wrote. The caller releases it.
json_t *json_parse_stored(const char *text, size_t size, Error *error);

// Appends the place of `node`, or of its member `key` unless that is NULL, in the form
// "scene.json:12:9: bodies[2].shape.size". Returns false if the node is not in this document.
bool json_document_locate(const JsonDocument *document, const json_t *node, const char *key, Buffer *place);

// Has jansson, in the whole process, allocate as we do. See memory_reserve.h.
void json_use_memory_reserve(void);
