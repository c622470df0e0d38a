#include "http/fetch.h"

#include <unistd.h>

#include "base/file.h"
#include "base/memory_reserve.h"
#include "base/semaphore.h"
#include "base/text.h"
#include "http/exchange.h"
#include "http/reply.h"

static bool is_endless(const HttpRoute *route) {
    return text_equal(route->content_type, "text/event-stream") ||
           text_equal(route->content_type, "multipart/x-mixed-replace");
}

static bool find_route(HttpRequest *inner, Error *error) {
    Buffer allowed = {0};
    router_match(inner, &allowed);
    bool takes_other_methods = allowed.size > 0;
    buffer_free(&allowed);
    if (!inner->entry && takes_other_methods) {
        return error_set(error, ERROR_INVALID, "%s does not take %s", inner->path, inner->method);
    }
    if (!inner->entry || inner->is_malformed) {
        return error_set(error, ERROR_NOT_FOUND, "there is nothing at %s", inner->path);
    }
    if (is_endless(inner->entry->route) || inner->entry->route->receiver) {
        return error_set(error, ERROR_INVALID, "%s is a stream, which needs a connection", inner->path);
    }
    return query_check(inner, error);
}

static void dispatch(HttpRequest *inner) {
    request_retain(inner);
    // Waiting for another worker could leave every worker waiting.
    if (inner->entry->route->blocking || !inner->site.mailbox) {
        inner->entry->route->handler(inner, inner->entry->context);
    } else if (!mailbox_post(inner->site.mailbox, inner)) {
        http_reply_problem(inner, http_status_of(ERROR_UNAVAILABLE), "the server is stopping");
    }
}

static bool wait_for_reply(HttpRequest *inner, KeepsWaiting *keeps_waiting, void *context, Error *error) {
    while (keeps_waiting(context)) {
        if (semaphore_wait_briefly(&inner->answered)) {
            return true;
        }
    }
    cancel_request(&inner->cancel);
    return error_set(error, ERROR_CANCELLED, "the request was cancelled");
}

static ErrorKind kind_of_status(int status) {
    ErrorKind kind = ERROR_INVALID;
    while (kind < ERROR_SYSTEM && http_status_of(kind) != status) {
        kind++;
    }
    return kind;
}

static json_t *parse_body(const Reply *reply) {
    return reply->bytes ? json_loadb(reply->bytes->data, reply->bytes->size, 0, NULL) : NULL;
}

static bool check_status(const Reply *reply, Error *error) {
    if (reply->status < 400) {
        return true;
    }
    json_t *problem = parse_body(reply);
    const char *detail = json_string_value(json_object_get(problem, "detail"));
    error_set(error, kind_of_status(reply->status), "%s", detail ? detail : "the request failed");
    json_decref(problem);
    return false;
}

static void release_request(const void *request) {
    request_release((HttpRequest *)request);
}

bool http_is_still_wanted(void *request) {
    return !cancel_requested(http_cancel(request));
}

// The reply lives as long as `request`. NULL if it is an error.
static const Reply *fetch(HttpRequest *request, const char *target, Error *error) {
    ASSERT(request->entry->route->blocking);
    HttpRequest *inner = request_create(&request->site, target);
    inner->method = "GET";
    inner->is_internal = true;
    arena_defer(&request->arena, release_request, inner);
    if (!find_route(inner, error)) {
        return NULL;
    }
    dispatch(inner);
    bool ok =
        wait_for_reply(inner, http_is_still_wanted, request, error) && check_status(&inner->reply, error);
    return ok ? &inner->reply : NULL;
}

json_t *http_fetch_json(HttpRequest *request, const char *target, Error *error) {
    const Reply *reply = fetch(request, target, error);
    json_t *tree = reply ? json_adopt(&request->arena, parse_body(reply)) : NULL;
    if (reply && !tree) {
        error_set(error, ERROR_SYSTEM, "%s did not give a JSON document", target);
    }
    return tree;
}

bool http_fetch_file(HttpRequest *request, const char *target, size_t limit, FetchedFile *file,
                     Error *error) {
    *file = (FetchedFile){0};
    const Reply *reply = fetch(request, target, error);
    if (!reply || !reply->file.is_open) {
        return reply != NULL;
    }
    char *start = arena_allocate(&request->arena, limit, 1);
    ssize_t count = pread(reply->file.descriptor, start, limit, 0);
    if (count < 0) {
        return error_from_errno(error, "cannot read %s", target);
    }
    *file = (FetchedFile){start, (size_t)count, reply->file.size};
    return true;
}

static bool copy_body(const Reply *reply, Buffer *body, Error *error) {
    if (reply->bytes) {
        if (!memory_check_large(reply->bytes->size, error)) {
            return error_prefix(error, "the request was carried out, but its reply is lost");
        }
        buffer_append(body, reply->bytes->data, reply->bytes->size);
    }
    return !reply->file.is_open ||
           file_read_descriptor(reply->file.descriptor, "the reply", reply->file.size, body, error);
}

static bool check_allowed(const HttpRequest *request, const HttpCall *call, Error *error) {
    const HttpRoute *route = request->entry->route;
    return !call->why_read_only || route->method == HTTP_GET || route->changes_nothing ||
           error_set(error, ERROR_CONFLICT, "%s", call->why_read_only);
}

HttpRequest *http_call_begin(const HttpRouter *router, const HttpCall *call, Error *error) {
    HttpRequest *request = request_create(&(Site){.router = router}, call->target);
    request->method = arena_copy_text(&request->arena, call->method);
    request->is_internal = true;
    buffer_append(&request->body, call->body, call->body_size);
    if (!find_route(request, error) || !check_allowed(request, call, error)) {
        request_release(request);
        return NULL;
    }
    dispatch(request);
    return request;
}

bool http_call_end(HttpRequest *request, KeepsWaiting *keeps_waiting, void *context, Buffer *reply,
                   Error *error) {
    bool ok = wait_for_reply(request, keeps_waiting, context, error) &&
              check_status(&request->reply, error) && copy_body(&request->reply, reply, error);
    request_release(request);
    return ok;
}
