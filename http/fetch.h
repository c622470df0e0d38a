// Lets a handler read another route of its own server, so that a page shows just what the API gives.
#pragma once

#include <jansson.h>

#include "http/request.h"

// GETs `target`, an encoded path and query such as "/api/worlds?limit=5", and parses the reply. The tree
// lives as long as `request`. This waits, so only the handler of a `blocking` route may call it.
json_t *http_fetch_json(HttpRequest *request, const char *target, Error *error);

typedef struct FetchedFile {
    const char *start; // NULL if the reply was something other than a file
    size_t start_size, size;
} FetchedFile;

// The same for a route that may send a file, of which it reads the first `limit` bytes.
bool http_fetch_file(HttpRequest *request, const char *target, size_t limit, FetchedFile *file, Error *error);
