// What a client asked for. A request, and all that it points to, lives until it is replied to, even if the
// client has gone or the server has stopped. One thread may use it at a time.
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/cancel.h"
#include "base/json_document.h"
#include "http/router.h"

// The decoded text that matched "{name}" in the route's pattern.
const char *http_path_value(const HttpRequest *request, const char *name);
// NULL if absent. Letter case in `name` is ignored.
const char *http_header(const HttpRequest *request, const char *name);
// NULL if no route matched.
const HttpRoute *http_route(const HttpRequest *request);
// The whole table, for as long as the server runs.
const HttpRouter *http_router(const HttpRequest *request);
// The path as it was sent, still percent-encoded, without the query.
const char *http_path(const HttpRequest *request);
// The relative URL of the top of the site, such as "../../". It holds under any proxy's prefix.
const char *http_path_to_top(HttpRequest *request);
// Never NULL; may be empty.
const Buffer *http_body(const HttpRequest *request);
// What Content-Length says, or 0 without it.
int64_t http_declared_body_size(const HttpRequest *request);
// Where a route's receiver keeps what it needs from one piece to the next. It starts as NULL.
void **http_receiver_state(HttpRequest *request);
// Set once the client has gone or the server is stopping. The request still needs its reply.
const Cancel *http_cancel(const HttpRequest *request);
// Memory that is freed with the request: a good home for the state of a deferred reply.
Arena *http_arena(HttpRequest *request);
// Whether the server refuses changes. The guard has checked that already for all but `changes_nothing`.
bool http_is_read_only(const HttpRequest *request);
// Whether the server has a token. The guard has checked it already.
bool http_needs_token(const HttpRequest *request);

// Differs each time that a server starts, so that a page can tell a restart from a pause.
const char *http_server_id(const HttpRequest *request);

// Takes a deferred request back to the HTTP thread, where `handler` replies at once, as with a stream. If the
// client has gone or the server is stopping, it replies by itself instead.
void http_continue(HttpRequest *request, HttpHandler *handler, void *context);

// Parses the body, which counts as {} when empty. The request owns the document.
const JsonDocument *http_body_json(HttpRequest *request, Error *error);
// Reads the body into `target` by `schema`. Strings, lists and trees live as long as the request.
bool http_body_read(HttpRequest *request, const Schema *schema, void *target, Error *error);

// The decoded value of a query parameter, or NULL if it is absent.
const char *http_query(const HttpRequest *request, const char *name);
// For walking all parameters in the order sent. False past the last.
bool http_query_at(const HttpRequest *request, size_t index, const char **name, const char **value);

// These leave `value` alone if the parameter is absent. Their errors name the parameter.
bool http_query_int(const HttpRequest *request, const char *name, int64_t low, int64_t high, int64_t *value,
                    Error *error);
bool http_query_double(const HttpRequest *request, const char *name, double low, double high, double *value,
                       Error *error);
// 0, 1, false or true.
bool http_query_bool(const HttpRequest *request, const char *name, bool *value, Error *error);
// The index in `choices`, which ends with NULL.
bool http_query_choice(const HttpRequest *request, const char *name, const char *const *choices, int *value,
                       Error *error);
