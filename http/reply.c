#include "http/reply.h"

#include <microhttpd.h>
#include <string.h>

#include "base/log.h"
#include "base/text.h"
#include "http/conditions.h"
#include "http/exchange.h"
#include "http/url.h"

void http_add_header_text(HttpRequest *request, const char *name, const char *text) {
    char *value = arena_copy_text(&request->arena, text);
    for (char *at = value; *at; at++) {
        if ((unsigned char)*at < 0x20 || *at == 0x7F) {
            *at = ' ';
        }
    }
    ARRAY_PUSH(&request->reply.headers, (NamedText){arena_copy_text(&request->arena, name), value});
}

void http_add_header(HttpRequest *request, const char *name, const char *format, ...) {
    Buffer value = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&value, format, arguments);
    va_end(arguments);
    http_add_header_text(request, name, buffer_text(&value));
    buffer_free(&value);
}

void http_add_download_name(HttpRequest *request, const char *file_name) {
    Buffer encoded = {0};
    url_encode(&encoded, file_name);
    http_add_header(request, "Content-Disposition", "attachment; filename*=UTF-8''%s", buffer_text(&encoded));
    buffer_free(&encoded);
}

static void reply_with(HttpRequest *request, int status, const char *content_type, const SharedBytes *body) {
    if (content_type) {
        http_add_header_text(request, "Content-Type", content_type);
    }
    request->reply.status = status;
    request->reply.bytes = body;
    request_finish(request);
}

void http_reply(HttpRequest *request, int status, const char *content_type, Buffer *body) {
    reply_with(request, status, content_type, shared_bytes_take(body));
}

void http_reply_json(HttpRequest *request, Buffer *body) {
    http_reply(request, MHD_HTTP_OK, HTTP_JSON, body);
}

void http_reply_shared(HttpRequest *request, const char *content_type, const SharedBytes *body) {
    reply_with(request, MHD_HTTP_OK, content_type, shared_bytes_retain(body));
}

void http_reply_empty(HttpRequest *request) {
    reply_with(request, MHD_HTTP_NO_CONTENT, NULL, NULL);
}

void http_reply_redirect(HttpRequest *request, const char *path) {
    http_add_header(request, "Location", "%s%s", http_path_to_top(request), path);
    reply_with(request, MHD_HTTP_SEE_OTHER, NULL, NULL);
}

void reply_add_version(HttpRequest *request, const char *tag) {
    http_add_header_text(request, "ETag", tag);
    http_add_header_text(request, "Cache-Control", "private, no-cache");
}

bool http_reply_if_unchanged(HttpRequest *request, const char *version) {
    char *tag = text_format("\"%s\"", version);
    reply_add_version(request, tag);
    bool is_unchanged = http_client_has_version(request, tag);
    free(tag);
    if (is_unchanged) {
        reply_with(request, MHD_HTTP_NOT_MODIFIED, NULL, NULL);
    }
    return is_unchanged;
}

void reply_write_problem(int status, const char *detail, Buffer *body) {
    JsonWriter json = {.out = body};
    jw_object(&json, NULL);
    jw_string(&json, "title", MHD_get_reason_phrase_for((unsigned)status));
    jw_int(&json, "status", status);
    jw_string(&json, "detail", detail);
    jw_end(&json);
    buffer_append_char(body, '\n');
}

static bool wants_error_page(const HttpRequest *request) {
    if (!request->site.options.write_error_page || request->is_internal) {
        return false;
    }
    if (request->entry) {
        return request->entry->route->page_title != NULL;
    }
    const char *accepted = http_header(request, "Accept");
    return accepted && text_starts_with(accepted, "text/html");
}

void http_reply_problem(HttpRequest *request, int status, const char *format, ...) {
    Buffer detail = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&detail, format, arguments);
    va_end(arguments);

    Buffer body = {0};
    bool is_page = wants_error_page(request);
    if (is_page) {
        request->site.options.write_error_page(request, status, buffer_text(&detail), &body);
    } else {
        reply_write_problem(status, buffer_text(&detail), &body);
    }
    buffer_free(&detail);
    http_reply(request, status, is_page ? HTTP_HTML : HTTP_PROBLEM, &body);
}

int http_status_of(ErrorKind kind) {
    static const int statuses[] = {
        [ERROR_NONE] = MHD_HTTP_INTERNAL_SERVER_ERROR,
        [ERROR_INVALID] = MHD_HTTP_BAD_REQUEST,
        [ERROR_FORBIDDEN] = MHD_HTTP_FORBIDDEN,
        [ERROR_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
        [ERROR_CONFLICT] = MHD_HTTP_CONFLICT,
        [ERROR_LIMIT] = MHD_HTTP_CONTENT_TOO_LARGE,
        [ERROR_BUSY] = MHD_HTTP_SERVICE_UNAVAILABLE,
        [ERROR_UNAVAILABLE] = MHD_HTTP_SERVICE_UNAVAILABLE,
        [ERROR_CANCELLED] = MHD_HTTP_SERVICE_UNAVAILABLE,
        [ERROR_PRECONDITION] = MHD_HTTP_PRECONDITION_FAILED,
        [ERROR_MEMORY] = MHD_HTTP_SERVICE_UNAVAILABLE,
        [ERROR_SYSTEM] = MHD_HTTP_INTERNAL_SERVER_ERROR,
    };
    return statuses[kind];
}

void http_reply_error(HttpRequest *request, const Error *error) {
    if (error->kind == ERROR_BUSY) {
        http_add_header(request, "Retry-After", "1");
    } else if (error->kind == ERROR_SYSTEM || error->kind == ERROR_MEMORY) {
        log_error("%s %s: %s", request->method, request->path, error->message);
    }
    http_reply_problem(request, http_status_of(error->kind), "%s", error->message);
}
