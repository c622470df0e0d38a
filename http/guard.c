#include "http/guard.h"

#include <arpa/inet.h>
#include <microhttpd.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "http/exchange.h"
#include "http/reply.h"
#include "http/token.h"

static size_t count_headers(const HttpRequest *request, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < request->headers.count; i++) {
        count += strcasecmp(request->headers.items[i].name, name) == 0;
    }
    return count;
}

// Takes the port off a Host, in place. Returns false if what follows the name is not a port.
static bool remove_port(char *host) {
    char *end = host + strcspn(host, host[0] == '[' ? "]" : ":");
    end += *end == ']';
    bool is_port = *end == '\0' || (*end == ':' && end[1 + strspn(end + 1, "0123456789")] == '\0');
    *end = '\0';
    return is_port;
}

static bool host_is_allowed(const HttpOptions *options, char *name) {
    struct in6_addr address;
    if (name[0] == '[' && text_ends_with(name, "]")) {
        name[strlen(name) - 1] = '\0';
        return inet_pton(AF_INET6, name + 1, &address) == 1;
    }
    for (size_t i = 0; i < options->allowed_host_count; i++) {
        if (strcasecmp(name, options->allowed_hosts[i]) == 0) {
            return true;
        }
    }
    return strcasecmp(name, "localhost") == 0 || inet_pton(AF_INET, name, &address) == 1;
}

static bool admit_host(HttpRequest *request) {
    if (count_headers(request, "Host") != 1) {
        http_reply_problem(request, MHD_HTTP_BAD_REQUEST, "a request needs exactly one Host header");
        return false;
    }
    const char *host = http_header(request, "Host");
    char *name = arena_copy_text(&request->arena, host);
    if (!remove_port(name) || !host_is_allowed(&request->site.options, name)) {
        http_reply_problem(request, MHD_HTTP_FORBIDDEN,
                           "the Host \"%s\" is not allowed; use localhost or an IP address, or start the "
                           "server with --allow-host NAME",
                           host);
        return false;
    }
    return true;
}

// Either scheme will do, since a proxy may have added TLS.
static bool origin_matches(const char *origin, const char *host) {
    const char *scheme = text_starts_with(origin, "https://") ? "https://" : "http://";
    return text_starts_with(origin, scheme) && strcasecmp(origin + strlen(scheme), host) == 0;
}

static bool admit_origin(HttpRequest *request) {
    const char *origin = http_header(request, "Origin");
    const char *host = http_header(request, "Host");
    if (origin && (count_headers(request, "Origin") > 1 || !origin_matches(origin, host))) {
        http_reply_problem(request, MHD_HTTP_FORBIDDEN, "the Origin \"%s\" does not match the Host \"%s\"",
                           origin, host);
        return false;
    }
    return true;
}

static bool admit_route(HttpRequest *request, const Buffer *allowed) {
    Error error;
    if (request->is_malformed) {
        http_reply_problem(request, MHD_HTTP_BAD_REQUEST,
                           "the URL is not a path with valid percent-encoding (write %% as %%25)");
    } else if (!request->entry && allowed->size == 0) {
        http_reply_problem(request, MHD_HTTP_NOT_FOUND, "there is nothing at %s", request->path);
    } else if (!request->entry) {
        http_add_header(request, "Allow", "%s", allowed->data);
        http_reply_problem(request, MHD_HTTP_METHOD_NOT_ALLOWED, "%s takes %s, not %s", request->path,
                           allowed->data, request->method);
    } else if (!query_check(request, &error)) {
        http_reply_error(request, &error);
    } else {
        return true;
    }
    return false;
}

static bool admit_change(HttpRequest *request) {
    const HttpRoute *route = request->entry->route;
    if (request->site.options.read_only && route->method != HTTP_GET && !route->changes_nothing) {
        http_reply_problem(request, MHD_HTTP_FORBIDDEN, "this server is read-only (--read-only)");
        return false;
    }
    return true;
}

static bool body_is_json_or_absent(const HttpRequest *request) {
    const char *type = http_header(request, "Content-Type");
    if (!type) {
        const char *length = http_header(request, "Content-Length");
        return (!length || text_equal(length, "0")) && !http_header(request, "Transfer-Encoding");
    }
    size_t size = strcspn(type, "; ");
    return size == strlen(HTTP_JSON) && strncasecmp(type, HTTP_JSON, size) == 0;
}

static bool admit_body_type(HttpRequest *request) {
    if (request->entry->route->method == HTTP_POST && !body_is_json_or_absent(request)) {
        http_reply_problem(request, MHD_HTTP_UNSUPPORTED_MEDIA_TYPE,
                           "the body of a POST must be JSON, sent with \"Content-Type: " HTTP_JSON "\"");
        return false;
    }
    return true;
}

bool guard_admit(HttpRequest *request) {
    Buffer allowed = {0};
    router_match(request, &allowed);
    bool is_admitted = admit_host(request) && admit_origin(request) && token_admit(request) &&
                       admit_route(request, &allowed) && admit_change(request) && admit_body_type(request);
    buffer_free(&allowed);
    return is_admitted;
}
