// The table of routes. It drives dispatch (with 404, 405 and HEAD), the list of pages and OpenAPI.
//
//     static const HttpParameter lamp_parameters[] = {{"tick", HTTP_INTEGER, "Which tick"}, {0}};
//     static const HttpRoute lamp_routes[] = {
//         {HTTP_GET, "/api/lamps/{name}", get_lamp, "One lamp", .parameters = lamp_parameters},
//         {HTTP_POST, "/api/lamps", add_lamp, "Add a lamp", .body = &lamp_schema},
//         {0},
//     };
//     http_router_add(router, "Lamps", lamp_routes, lamps);
#pragma once

#include <stdbool.h>

#include "base/json_reader.h"
#include "base/memory.h"

typedef struct HttpRequest HttpRequest;

typedef enum HttpMethod {
    HTTP_GET = 1, // also answers HEAD
    HTTP_POST,
    HTTP_PUT,
    HTTP_DELETE
} HttpMethod;

typedef enum HttpParameterType {
    HTTP_STRING,
    HTTP_INTEGER,
    HTTP_NUMBER,
    HTTP_BOOLEAN
} HttpParameterType;

typedef struct HttpParameter {
    const char *name;
    HttpParameterType type;
    const char *help;
    const char *example; // for one that a request is no use without
} HttpParameter;

// Runs on the one HTTP thread and must never wait, unless its route is `blocking`. It sees to it that the
// request gets exactly one reply (reply.h), now or later from any thread. Returning first defers it.
typedef void HttpHandler(HttpRequest *request, void *context);

// Takes a long body piece by piece, on a worker and in order: http_body is the piece. It is called at least
// once, perhaps with no bytes, and the route's handler follows the last call. To refuse the rest, it replies
// and returns false.
typedef bool HttpReceiver(HttpRequest *request, void *context);

typedef struct HttpRoute {
    HttpMethod method;
    // "{name}" matches one segment, and may have a fixed ending, as in "{id}.png". A last "{path...}"
    // matches the rest, which may be empty. The first route that matches wins.
    const char *pattern;
    HttpHandler *handler;
    const char *summary;
    // The query parameters; ends with a zeroed entry. Any other is refused, except on pages.
    const HttpParameter *parameters;
    const Schema *body;       // describes a POST's JSON
    const char *example;      // a body that works, for the documentation
    const char *content_type; // of the reply, for the documentation; NULL is JSON
    const char *page_title;   // makes this a page: it is listed on the home page and its errors are HTML
    bool changes_nothing;     // a POST that a read-only server allows
    bool blocking;            // the handler runs on a worker thread, where it may read the disk or compute
    bool needs_no_token;
    HttpReceiver *receiver; // for a `blocking` route whose body is never in memory as a whole
} HttpRoute;

typedef struct HttpRouterEntry {
    const HttpRoute *route;
    const char *group;
    void *context;
    char last_character; // of every path that matches; 0 if that varies
} HttpRouterEntry;

enum {
    HTTP_MAX_ROUTES = 512
};

// Empty when zeroed. Any thread may add routes while the server runs, and readers take no lock: an entry is
// complete before `count` includes it, and never moves or changes.
typedef struct HttpRouter {
    HttpRouterEntry items[HTTP_MAX_ROUTES];
    _Atomic size_t count;
    Arena copies;
} HttpRouter;

// `routes` ends with a zeroed entry and outlives the router. `group` is a heading in the documentation.
void http_router_add(HttpRouter *router, const char *group, const HttpRoute *routes, void *context);
void http_router_add_one(HttpRouter *router, const char *group, const HttpRoute *route, void *context);
// For a route that is made at run time, whose pattern is a plain path. The router keeps copies of the route,
// its pattern, summary and title, and of `context_size` bytes of context. It fails if an earlier route would
// take the path's requests, or if the router is full.
bool http_router_add_copy(HttpRouter *router, const char *group, const HttpRoute *route, const void *context,
                          size_t context_size, Error *error);
// Stop the server first.
void http_router_free(HttpRouter *router);

const char *http_method_name(HttpMethod method);
