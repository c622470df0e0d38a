// Lets a handler read another route of its own server, so that a page shows just what the API gives.
#pragma once

#include <jansson.h>

#include "http/request.h"

// GETs `target`, an encoded path and query such as "/api/worlds?limit=5", and parses the reply. The tree
// lives as long as `request`. This waits, so only the handler of a `blocking` route may call it.
json_t *http_fetch_json(HttpRequest *request, const char *target, Error *error);
