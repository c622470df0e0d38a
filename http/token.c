#include "http/token.h"

#include <microhttpd.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>

#include "base/hash.h"
#include "base/text.h"
#include "http/exchange.h"
#include "http/reply.h"

#define TOKEN_CHARACTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~+/="

enum {
    SHORTEST_TOKEN = 8,
    LONGEST_TOKEN = 512
};

char *http_token_generate(void) {
    Digest random;
    ssize_t count = getrandom(random.bytes, sizeof random.bytes, 0);
    ASSERT(count == sizeof random.bytes);
    return text_copy(digest_text(random).text);
}

bool http_token_check(const char *token, Error *error) {
    size_t size = strlen(token);
    if (size < SHORTEST_TOKEN || size > LONGEST_TOKEN) {
        return error_set(error, ERROR_INVALID, "a token must have %d to %d characters", SHORTEST_TOKEN,
                         LONGEST_TOKEN);
    }
    if (strspn(token, TOKEN_CHARACTERS) != size) {
        return error_set(error, ERROR_INVALID, "a token may hold only letters, digits and -._~+/=");
    }
    return true;
}

// The time taken does not depend on where the two differ.
static bool token_equals(const char *token, const char *offered, size_t offered_size) {
    size_t size = strlen(token);
    volatile unsigned difference = size != offered_size;
    for (size_t i = 0; i < offered_size; i++) {
        difference |= (unsigned char)(offered[i] ^ token[i % size]);
    }
    return difference == 0;
}

// Browsers share cookies among a host's ports, so servers are told apart by the Host they are reached at.
static char *cookie_prefix(const HttpRequest *request) {
    return text_format("orrery_%s=", hash_text(hash_string(0, http_header(request, "Host"))).text);
}

static bool has_cookie(const HttpRequest *request, const char *token) {
    char *prefix = cookie_prefix(request);
    bool found = false;
    const char *at = http_header(request, "Cookie");
    while (at && (at = strstr(at, prefix))) {
        at += strlen(prefix);
        found |= token_equals(token, at, strcspn(at, ";"));
    }
    free(prefix);
    return found;
}

static bool has_bearer(const HttpRequest *request, const char *token) {
    static const char scheme[] = "Bearer ";
    const char *header = http_header(request, "Authorization");
    if (!header || strncasecmp(header, scheme, strlen(scheme)) != 0) {
        return false;
    }
    const char *offered = header + strlen(scheme);
    return token_equals(token, offered, strlen(offered));
}

static void refuse(HttpRequest *request, const char *detail) {
    http_add_header(request, "WWW-Authenticate", "Bearer");
    http_reply_problem(request, MHD_HTTP_UNAUTHORIZED, "%s", detail);
}

// The page to go on to. It follows "./" in a header, so it cannot lead to another host.
static const char *next_page(const HttpRequest *request) {
    const char *next = http_query(request, "next");
    for (const char *at = next; at && *at; at++) {
        if (*at <= ' ' || *at > '~') {
            return "";
        }
    }
    return next ? next : "";
}

static void log_in(HttpRequest *request, const char *token) {
    const char *sent = http_query(request, "token");
    char *offered = arena_copy_text(&request->arena, sent ? sent : "");
    // A token has no spaces, so each is a plus that was pasted into the link as it stood.
    for (char *space = offered; (space = strchr(space, ' '));) {
        *space = '+';
    }
    if (!token_equals(token, offered, strlen(offered))) {
        refuse(request, "that is not this server's token");
        return;
    }
    // With no Path, the cookie covers the folder of the login link, which is a proxy's prefix if there is
    // one.
    const char *scheme = http_header(request, "X-Forwarded-Proto");
    char *prefix = cookie_prefix(request);
    http_add_header(request, "Set-Cookie", "%s%s; HttpOnly; SameSite=Lax%s", prefix, token,
                    scheme && text_equal(scheme, "https") ? "; Secure" : "");
    free(prefix);
    http_reply_redirect(request, next_page(request));
}

bool token_admit(HttpRequest *request) {
    const char *token = request->site.options.token;
    if (!token || (request->entry && request->entry->route->needs_no_token)) {
        return true;
    }
    if (text_equal(request->path, "/login") && text_equal(request->method, "GET")) {
        log_in(request, token);
        return false;
    }
    if (!has_bearer(request, token) && !has_cookie(request, token)) {
        refuse(request, "this server needs its token: open the login link that it printed, or send "
                        "\"Authorization: Bearer TOKEN\"");
        return false;
    }
    return true;
}
