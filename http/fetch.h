// Requests from inside the program. A handler can read another route of its own server, so that a page shows
// just what the API gives, and a library can offer every route without a server.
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

// Asked every millisecond or so, on the thread that waits. False cancels the request.
typedef bool KeepsWaiting(void *context);

// For a handler that waits on behalf of its own request, which is the context.
KeepsWaiting http_is_still_wanted;

typedef struct HttpCall {
    const char *method, *target;
    const char *body;
    size_t body_size;
    const char *why_read_only; // if set, the error for a route that could change something
} HttpCall;

// Starts a route with no server, socket or guard. Streams are refused. Several calls may be under way at
// once.
HttpRequest *http_call_begin(const HttpRouter *router, const HttpCall *call, Error *error);
// Waits for the reply and appends its body. A status from 400 up is an error.
bool http_call_end(HttpRequest *request, KeepsWaiting *keeps_waiting, void *context, Buffer *reply,
                   Error *error);
