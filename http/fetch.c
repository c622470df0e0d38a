#include "http/fetch.h"

#include <time.h>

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

static json_t *parse_reply(const HttpRequest *inner, Error *error) {
    const Reply *reply = &inner->reply;
    json_t *tree = reply->bytes ? json_loadb(reply->bytes->data, reply->bytes->size, 0, NULL) : NULL;
    if (!tree) {
        error_set(error, ERROR_INVALID, "%s did not give a JSON document", inner->path);
    } else if (reply->status >= 400) {
        const char *detail = json_string_value(json_object_get(tree, "detail"));
        error_set(error, kind_of_status(reply->status), "%s", detail ? detail : "the request failed");
        json_decref(tree);
        return NULL;
    }
    return tree;
}

static void release_tree(const void *tree) {
    json_decref((json_t *)tree);
}

json_t *http_fetch_json(HttpRequest *request, const char *target, Error *error) {
    ASSERT(request->entry->route->blocking);
    HttpRequest *inner = request_create(&request->site, target);
    inner->method = "GET";
    inner->is_internal = true;
    json_t *tree = NULL;
    if (dispatch(inner, error) && wait_for_reply(inner, &request->cancel, error)) {
        tree = parse_reply(inner, error);
    }
    request_release(inner);
    if (tree) {
        arena_defer(&request->arena, release_tree, tree);
    }
    return tree;
}
