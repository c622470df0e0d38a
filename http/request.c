#include "http/request.h"

#include <string.h>
#include <strings.h>
#include <unistd.h>

#include "base/text.h"
#include "http/exchange.h"
#include "http/reply.h"
#include "http/stream_reader.h"
#include "http/url.h"

// The request that the HTTP thread is running a handler for. NULL on every other thread.
static _Thread_local HttpRequest *request_in_hand;

static void parse_query(HttpRequest *request, char *query) {
    while (query) {
        char *value = strsep(&query, "&");
        if (*value == '\0') {
            continue;
        }
        char *name = strsep(&value, "=");
        if (!url_decode(name, true) || (value && !url_decode(value, true))) {
            request->is_malformed = true;
            return;
        }
        ARRAY_PUSH(&request->query, (NamedText){name, value ? value : ""});
    }
}

HttpRequest *request_create(const Site *site, const char *target) {
    HttpRequest *request = NEW(HttpRequest);
    request->site = *site;
    mailbox_retain(site->mailbox);
    sem_init(&request->answered, 0, 0);

    char *query = arena_copy_text(&request->arena, target);
    request->path = strsep(&query, "?");
    request->is_malformed =
        request->path[0] != '/' || !url_decode(arena_copy_text(&request->arena, request->path), false);
    parse_query(request, query);
    return request;
}

HttpRequest *request_retain(HttpRequest *request) {
    refcount_retain(&request->owners);
    return request;
}

void request_release(HttpRequest *request) {
    if (!refcount_release(&request->owners)) {
        return;
    }
    if (request->reply.file.is_open) {
        close(request->reply.file.descriptor);
    }
    if (request->reply.stream) {
        stream_destroy(request->reply.stream);
    }
    shared_bytes_release(request->reply.bytes);
    ARRAY_FREE(&request->reply.headers);
    ARRAY_FREE(&request->query);
    ARRAY_FREE(&request->headers);
    ARRAY_FREE(&request->path_values);
    arena_free(&request->arena);
    if (request->document.root) {
        json_document_free(&request->document);
    }
    buffer_free(&request->body);
    sem_destroy(&request->answered);
    mailbox_release(request->site.mailbox);
    free(request);
}

void request_finish(HttpRequest *request) {
    if (request->is_internal) {
        sem_post(&request->answered);
    } else if (request == request_in_hand) {
        request->is_answered = true;
    } else if (mailbox_post(request->site.mailbox, request)) {
        return;
    }
    request_release(request);
}

void request_run_here(HttpRequest *request, HttpHandler *function, void *context) {
    request_in_hand = request;
    function(request, context);
    request_in_hand = NULL;
}

void http_continue(HttpRequest *request, HttpHandler *handler, void *context) {
    request->continuation = handler;
    request->continuation_context = context;
    if (!mailbox_post(request->site.mailbox, request)) {
        http_reply_problem(request, 503, "the server is stopping");
    }
}

static void refuse_as_cancelled(HttpRequest *request, void *context) {
    (void)context;
    http_reply_problem(request, 503, "the request was cancelled");
}

void request_continue_here(HttpRequest *request) {
    HttpHandler *handler = request->continuation;
    request->continuation = NULL;
    request_run_here(request_retain(request), request->connection ? handler : refuse_as_cancelled,
                     request->continuation_context);
}

const char *named_text_find(const NamedTexts *list, const char *name,
                            int (*compare)(const char *, const char *)) {
    for (size_t i = 0; i < list->count; i++) {
        if (compare(list->items[i].name, name) == 0) {
            return list->items[i].value;
        }
    }
    return NULL;
}

const char *http_path_value(const HttpRequest *request, const char *name) {
    return named_text_find(&request->path_values, name, strcmp);
}

const char *http_header(const HttpRequest *request, const char *name) {
    return named_text_find(&request->headers, name, strcasecmp);
}

const HttpRoute *http_route(const HttpRequest *request) {
    return request->entry ? request->entry->route : NULL;
}

const HttpRouter *http_router(const HttpRequest *request) {
    return request->site.router;
}

const char *http_path(const HttpRequest *request) {
    return request->path;
}

const char *http_path_to_top(HttpRequest *request) {
    Buffer way = {0};
    for (const char *at = request->path; *at; at++) {
        if (*at == '/' && at != request->path) {
            buffer_append_text(&way, "../");
        }
    }
    const char *text = arena_copy_text(&request->arena, way.size ? way.data : "./");
    buffer_free(&way);
    return text;
}

const Buffer *http_body(const HttpRequest *request) {
    return &request->body;
}

int64_t http_declared_body_size(const HttpRequest *request) {
    const char *length = http_header(request, "Content-Length");
    int64_t size = 0;
    return length && !text_to_int(length, &size) ? INT64_MAX : size;
}

void **http_receiver_state(HttpRequest *request) {
    return &request->receiver_state;
}

const Cancel *http_cancel(const HttpRequest *request) {
    return &request->cancel;
}

Arena *http_arena(HttpRequest *request) {
    return &request->arena;
}

bool http_is_read_only(const HttpRequest *request) {
    return request->site.options.read_only;
}

bool http_needs_token(const HttpRequest *request) {
    return request->site.options.token != NULL;
}

const char *http_server_id(const HttpRequest *request) {
    return request->site.id.text;
}

const JsonDocument *http_body_json(HttpRequest *request, Error *error) {
    if (!request->document.root) {
        const char *text = request->body.size ? request->body.data : "{}";
        size_t size = request->body.size ? request->body.size : strlen(text);
        JsonDocument document = {0};
        if (!json_document_parse(&document, NULL, text, size, error)) {
            return NULL;
        }
        request->document = document;
    }
    return &request->document;
}

bool http_body_read(HttpRequest *request, const Schema *schema, void *target, Error *error) {
    const JsonDocument *document = http_body_json(request, error);
    if (!document) {
        return false;
    }
    JsonReader reader = {.arena = &request->arena, .error = error};
    ARRAY_PUSH(&reader.documents, document);
    bool ok = json_read(&reader, schema, document->root, target);
    ARRAY_FREE(&reader.documents);
    return ok;
}
