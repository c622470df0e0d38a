// The inside of a request and its reply. Private to this folder.
#pragma once

#include <semaphore.h>

#include "base/text.h"
#include "http/mailbox.h"
#include "http/server.h"
#include "http/stream.h"

typedef struct NamedText {
    const char *name, *value;
} NamedText;

typedef ARRAY(NamedText) NamedTexts;

// The body is one of `bytes`, `file` and `stream`, or none.
typedef struct Reply {
    int status;
    NamedTexts headers;
    const SharedBytes *bytes;
    struct {
        bool is_open;
        int descriptor;
        uint64_t offset, size;
    } file;
    HttpStream *stream;
} Reply;

// What is the same for every request of a server.
typedef struct Site {
    HttpOptions options;
    const HttpRouter *router;
    Mailbox *mailbox; // NULL where there is no server (http_call_begin)
    NumberText id;
} Site;

struct HttpRequest {
    RefCount owners; // whoever waits for the reply, and whoever owes it
    Site site;
    Arena arena;
    Cancel cancel;

    const char *method, *path;
    bool is_malformed; // the target cannot be decoded
    NamedTexts query, headers, path_values;
    Buffer body;
    JsonDocument document;
    const HttpRouterEntry *entry; // NULL until a route matches
    void *receiver_state;
    bool wants_next_piece; // it is in the mailbox for that, and not with a reply

    Reply reply;
    HttpHandler *continuation; // set while it is in the mailbox for http_continue
    void *continuation_context;

    // Only the HTTP thread uses these.
    struct Connection *connection; // NULL once the client has gone
    bool is_dispatched, is_answered;

    // For a request from inside the program (fetch.h).
    bool is_internal;
    sem_t answered;
};

// `target` is the path and query, as sent.
HttpRequest *request_create(const Site *site, const char *target);
HttpRequest *request_retain(HttpRequest *request);
void request_release(HttpRequest *request);

const char *named_text_find(const NamedTexts *list, const char *name,
                            int (*compare)(const char *, const char *));

// Hands over the reply that has been filled in, and drops the reference of whoever owed it.
void request_finish(HttpRequest *request);
// Calls `function` on the HTTP thread. If that replies, `is_answered` is set with no trip through the
// mailbox.
void request_run_here(HttpRequest *request, HttpHandler *function, void *context);

// Calls the continuation, on the HTTP thread.
void request_continue_here(HttpRequest *request);

// Sets `entry` and `path_values` if a route has this path and method. If none has, `allowed` lists the
// methods that the path does have.
void router_match(HttpRequest *request, Buffer *allowed);
// Refuses parameters that are repeated, or that the route does not have.
bool query_check(const HttpRequest *request, Error *error);
// Lets a browser keep the coming reply under this ETag.
void reply_add_version(HttpRequest *request, const char *tag);
void reply_write_problem(int status, const char *detail, Buffer *body);
