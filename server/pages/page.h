// What every page of the inspector is made with.
//
// A page knows nothing of the server's insides: it reads the public API (http/fetch.h) and writes HTML. Links
// are relative to the top of the site, which the layout sets as the base. Scripts keep a page fresh by asking
// for it again with `fragment=1`, which leaves the layout out, so nothing is drawn in two languages.
#pragma once

#include <jansson.h>

#include "base/html.h"
#include "http/reply.h"

typedef struct Page {
    HttpRequest *request;
    Buffer *out;       // the content of <main>
    const char *title; // starts as the route's
    bool is_fragment;
    bool fills_window;    // lays itself out to the edges, and does not scroll
    const char *redirect; // if set, the reply is a redirect to here
    Error error;
} Page;

typedef struct PageDefinition {
    HttpRoute route; // first, so that the handler finds the rest
    bool (*write)(Page *page);
    const char *script; // a module in server/web, or NULL
} PageDefinition;

#define PAGE_ROUTE(pattern, title, summary)                                                                  \
    { HTTP_GET, pattern, page_handle, summary, .page_title = (title), .blocking = true }

HttpHandler page_handle;
// The two halves of a page's handler, with its writing between them. `script` may be NULL.
Page page_begin(HttpRequest *request, Buffer *content);
void page_reply(Page *page, bool is_written, const char *script);
// Appends the whole document, round the page's content.
void page_write_layout(const Page *page, const char *script, Buffer *out);
// Whether the navigation and the home page list this route.
bool page_is_listed(const HttpRoute *route);

// In these two, the format is url_format's. What these functions return lives as long as the request.
const char *page_url(Page *page, const char *format, ...);
// NULL on failure, with the page's error set.
json_t *page_fetch(Page *page, const char *format, ...);
// This page's URL with one parameter changed, or removed if `value` is NULL. Any other change resets
// `offset`.
const char *page_url_with(Page *page, const char *name, const char *value);
// The same for several: `changes` holds names and values in turn, and ends with a NULL name.
const char *page_url_with_all(Page *page, const char *const *changes);
const char *page_text(Page *page, const char *format, ...) PRINTF_LIKE(2);
// A query parameter, or `absent`.
const char *page_query(const Page *page, const char *name, const char *absent);

// Members of an API document. These give "", 0 and false for one that is absent.
const char *text_at(const json_t *object, const char *key);
int64_t int_at(const json_t *object, const char *key);
double number_at(const json_t *object, const char *key);
bool flag_at(const json_t *object, const char *key);
// Of a vector.
double length_at(const json_t *object, const char *key);

// Declares `item` and walks the array at `key`.
#define FOR_EACH_AT(item, object, key)                                                                       \
    for (size_t item##_index = 0; item##_index < count_at(object, key); item##_index++)                      \
        for (json_t *item = json_array_get(json_object_get(object, key), item##_index); item; item = NULL)
size_t count_at(const json_t *object, const char *key);
