// Asks an Orrery server for JSON, through libcurl. That is loaded on first use, so that the other commands
// do not pay for starting it and its TLS library.
#pragma once

#include <jansson.h>

#include "base/error.h"

typedef struct WebClient WebClient;

// `token` may be NULL.
WebClient *web_client_create(const char *token, Error *error);
// Accepts NULL.
void web_client_destroy(WebClient *client);

// A POST of `body`, or a GET if that is NULL. The caller releases the reply. If the server refuses, the error
// is ERROR_INVALID with its reason; if it cannot be reached, or is not Orrery, ERROR_UNAVAILABLE.
json_t *web_client_ask(WebClient *client, const char *url, const json_t *body, Error *error);
