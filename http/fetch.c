#include "http/fetch.h"

#include <time.h>
#include <unistd.h>

#include "http/exchange.h"
#include "http/reply.h"

enum {
    CANCEL_CHECK_NANOSECONDS = 50 * 1000 * 1000,
    NANOSECONDS_A_SECOND = 1000 * 1000 * 1000
};

static bool dispatch(HttpRequest *inner, Error *error) {
    Buffer allowed = {0};
    router_match(inner, &allowed);
    buffer_free(&allowed);
    if (!inner->entry || inner->is_malformed) {
        return error_set(error, ERROR_NOT_FOUND, "there is nothing at %s", inner->path);
    }
    if (!query_check(inner, error)) {
        return false;
    }
    request_retain(inner);
    if (inner->entry->route->blocking) {
        // Waiting for another worker could leave every worker waiting.
        inner->entry->route->handler(inner, inner->entry->context);
    } else if (!mailbox_post(inner->site.mailbox, inner)) {
        http_reply_problem(inner, http_status_of(ERROR_UNAVAILABLE), "the server is stopping");
    }
    return true;
}

static bool wait_for_reply(HttpRequest *inner, const Cancel *cancel, Error *error) {
    while (!cancel_requested(cancel)) {
        struct timespec until;
        clock_gettime(CLOCK_REALTIME, &until);
        until.tv_nsec += CANCEL_CHECK_NANOSECONDS;
        until.tv_sec += until.tv_nsec / NANOSECONDS_A_SECOND;
        until.tv_nsec %= NANOSECONDS_A_SECOND;
        if (sem_timedwait(&inner->answered, &until) == 0) {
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

// The reply lives as long as `request`. NULL if it is an error.
static const Reply *fetch(HttpRequest *request, const char *target, Error *error) {
    ASSERT(request->entry->route->blocking);
    HttpRequest *inner = request_create(&request->site, target);
    inner->method = "GET";
    inner->is_internal = true;
    arena_defer(&request->arena, release_request, inner);
    bool ok = dispatch(inner, error) && wait_for_reply(inner, &request->cancel, error) &&
              check_status(&inner->reply, error);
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
