// The HTTP server: one thread that never waits for anything but sockets, and workers for blocking routes.
// Every request passes the guard (guard.h) first.
//
// Links and redirects are relative, so the server works behind a proxy under any path prefix.
#pragma once

#include "base/error.h"
#include "http/router.h"

typedef struct HttpServer HttpServer;

// Everything that this points to must outlive the server.
typedef struct HttpOptions {
    const char *bind; // an IPv4 or IPv6 address, or "localhost"; NULL is 127.0.0.1
    int port;         // 0 picks a free one
    // If set, requests need it as a bearer token, or as the cookie that GET /login?token=... gives.
    // Starting without one on an address that is not loopback is an error.
    const char *token;
    const char *const *allowed_hosts; // names accepted as Host, besides localhost and IP addresses
    size_t allowed_host_count;
    bool read_only;
    int64_t most_request_bytes, most_connections; // 0 is the default of base/limits.h
    int64_t most_upload_bytes;                    // of a body that goes to a route's receiver
    int idle_seconds; // a silent or stalled client is dropped after this long; 0 is 60
    // Optional: writes the HTML of an error on a page. Called from any thread.
    void (*write_error_page)(HttpRequest *request, int status, const char *detail, Buffer *page);
} HttpOptions;

// For a whole program: the usual soft limit of 1,024 would run out before the limit on connections does.
void http_raise_descriptor_limit(void);

HttpServer *http_server_start(const HttpOptions *options, const HttpRouter *router, Error *error);
// Such as "http://127.0.0.1:2100", with the port that was picked.
const char *http_server_url(const HttpServer *server);

// Answers waiting requests with 503 and sets their Cancel, closes streams, waits for blocking handlers and
// frees the server. No handler runs after it. Deferred requests may still be replied to, and must be.
// So stop the server first, and then whatever its handlers use.
void http_server_stop(HttpServer *server);

bool http_address_is_loopback(const char *bind_address);
// Whether a server could listen there now.
bool http_address_check(const char *bind_address, int port, Error *error);
// A new random token, which the caller frees.
char *http_token_generate(void);
// Whether a token can travel in a header, a cookie and a link, and is too long to guess.
bool http_token_check(const char *token, Error *error);
