// Answers a request. Call exactly one http_reply function for each, from any thread; it never waits, and
// the request is gone when it returns. A reply that nobody is waiting for any more is dropped.
#pragma once

#include "base/shared_bytes.h"
#include "http/request.h"

#define HTTP_JSON "application/json"
#define HTTP_PROBLEM "application/problem+json"
#define HTTP_HTML "text/html; charset=utf-8"
#define HTTP_TEXT "text/plain; charset=utf-8"

// Adds a header to the coming reply. Control characters in the value become spaces.
// Without a Cache-Control header, a reply is not cached.
void http_add_header(HttpRequest *request, const char *name, const char *format, ...) PRINTF_LIKE(3);
void http_add_header_text(HttpRequest *request, const char *name, const char *text);
// Makes a browser save the coming reply under this name, which may be any text.
void http_add_download_name(HttpRequest *request, const char *file_name);

// Takes the buffer's bytes and leaves it empty.
void http_reply(HttpRequest *request, int status, const char *content_type, Buffer *body);
// The same, with 200 and HTTP_JSON.
void http_reply_json(HttpRequest *request, Buffer *body);
// A 200. Retains the bytes; the caller keeps its own reference.
void http_reply_shared(HttpRequest *request, const char *content_type, const SharedBytes *body);
// A 204.
void http_reply_empty(HttpRequest *request);
// A 303. `path` is encoded and has no leading slash, such as "worlds/main".
void http_reply_redirect(HttpRequest *request, const char *path);

// The status follows from the error's kind. The body is application/problem+json, or HTML for a page.
void http_reply_error(HttpRequest *request, const Error *error);
void http_reply_problem(HttpRequest *request, int status, const char *format, ...) PRINTF_LIKE(3);
int http_status_of(ErrorKind kind);

// Adds `version` as the ETag. If the client holds that version, replies 304 and returns true.
bool http_reply_if_unchanged(HttpRequest *request, const char *version);

// Sends a regular file, honouring Range and conditional requests, and closes the descriptor. The type comes
// from `file_name`, and is never one that a browser would run.
void http_reply_file(HttpRequest *request, int descriptor, const char *file_name);
// The same for a file that was made for this request. It goes whole, since a part of it would not fit a part
// of the next one.
void http_reply_fresh_file(HttpRequest *request, int descriptor, const char *file_name);
// The type that http_reply_file gives a file of this name.
const char *http_file_type(const char *file_name);
