// A request's target and its headers, through decoding, routing, the guard and the sending of a file. No
// socket is involved.
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "http/conditions.h"
#include "http/exchange.h"
#include "http/guard.h"
#include "http/reply.h"
#include "http/url.h"
#include "tests/fuzz/fuzz.h"

// The ETag differs from run to run, so an input has this word in its place.
#define TAG_WORD "ETAG"

enum {
    FILE_BYTES = 1000,
    FILE_TIME = 784111777 // Sun, 06 Nov 1994 08:49:37 GMT
};

static const HttpParameter parameters[] = {
    {"tick", HTTP_INTEGER}, {"fov_deg", HTTP_NUMBER}, {"shadows", HTTP_BOOLEAN}, {"view", HTTP_STRING}, {0}};

// One of each form of pattern.
static const HttpRoute routes[] = {
    {HTTP_GET, "/"},
    {HTTP_POST, "/api/worlds/{world}/step"},
    {HTTP_GET, "/api/worlds/{world}/bodies/{name}", .parameters = parameters},
    {HTTP_GET, "/api/textures/{id}.png"},
    {HTTP_GET, "/api/files/{root}/{path...}"},
    {HTTP_PUT, "/api/files/{root}/{path...}"},
    {HTTP_GET, "/files/{path...}", .page_title = "Files"},
    {0},
};

static const Site *site(void) {
    static HttpRouter router;
    static Site one = {.options.token = "0123456789abcdef", .router = &router};
    if (!one.mailbox) {
        http_router_add(&router, "All", routes, NULL);
        one.mailbox = mailbox_create(NULL);
    }
    return &one;
}

static void route(HttpRequest *request) {
    Buffer allowed = {0};
    router_match(request, &allowed);
    buffer_free(&allowed);
}

static void read_parameters(const HttpRequest *request) {
    Error error = {0};
    int64_t tick = 0;
    double angle = 1;
    bool shadows = false;
    expect_verdict(query_check(request, &error) && http_query_int(request, "tick", 0, 99, &tick, &error) &&
                       http_query_double(request, "fov_deg", 1, 179, &angle, &error) &&
                       http_query_bool(request, "shadows", &shadows, &error),
                   &error);
    ASSERT(tick >= 0 && tick <= 99 && angle >= 1 && angle <= 179);
}

static void check_round_trip(const char *text) {
    Buffer encoded = {0};
    url_encode(&encoded, text);
    char *decoded = buffer_take(&encoded);
    ASSERT(url_decode(decoded, true) && text_equal(decoded, text));
    free(decoded);
}

static void run_url(const Buffer *input) {
    HttpRequest *request = request_create(site(), input->data);
    request->method = "GET";
    route(request);
    if (request->entry && !request->is_malformed) {
        read_parameters(request);
        http_path_to_top(request);
    }
    request_release(request);
    check_round_trip(input->data);
}

static void make_urls(Seeds *seeds) {
    static const char *const urls[] = {
        "/api/worlds/main/bodies/arm%2Flink?tick=3&fov_deg=4.5e1&shadows=true&view=a+b%20c",
        "/api/textures/0123.png", "/api/files/scene/a/../b%00", "/api/worlds/%zz/step", "/files?&=&a"};
    for (size_t i = 0; i < COUNT_OF(urls); i++) {
        seeds_add(seeds, urls[i], strlen(urls[i]));
    }
}

static int served_file(void) {
    static int descriptor = -1;
    if (descriptor < 0) {
        descriptor = memfd_create("served", MFD_CLOEXEC);
        const struct timespec times[] = {{FILE_TIME}, {FILE_TIME}};
        ASSERT(ftruncate(descriptor, FILE_BYTES) == 0 && futimens(descriptor, times) == 0);
    }
    return descriptor;
}

static const char *with_tag(Arena *arena, const char *text, const char *tag) {
    const char *word = strstr(text, TAG_WORD);
    char *whole =
        word ? text_format("%.*s%s%s", (int)(word - text), text, tag, word + strlen(TAG_WORD)) : NULL;
    const char *kept = whole ? arena_copy_text(arena, whole) : text;
    free(whole);
    return kept;
}

// It has two references, since a reply takes one.
static HttpRequest *request_with_headers(const char *method, const char *target, const char *lines,
                                         const struct stat *file) {
    HttpRequest *request = request_create(site(), target);
    request->method = method;
    request->is_internal = true;
    for (char *rest = arena_copy_text(&request->arena, lines), *value; (value = strsep(&rest, "\n"));) {
        const char *name = strsep(&value, ":");
        if (value) {
            value += strspn(value, " ");
            ARRAY_PUSH(&request->headers,
                       (NamedText){name, with_tag(&request->arena, value, http_file_version(file).tag)});
        }
    }
    return request_retain(request);
}

// What is sent lies within the file, and is what the reply says that it is.
static void try_download(HttpRequest *request) {
    route(request);
    http_reply_file(request, dup(served_file()), "file.bin");
    const Reply *reply = &request->reply;
    uint64_t first = reply->file.offset, size = reply->file.size;
    if (reply->status == 206) {
        ASSERT(first < FILE_BYTES && size > 0 && size <= FILE_BYTES - first);
        char *span = text_format("bytes %" PRIu64 "-%" PRIu64 "/%d", first, first + size - 1, FILE_BYTES);
        ASSERT(text_equal(named_text_find(&reply->headers, "Content-Range", strcmp), span));
        free(span);
    } else if (reply->status == 200) {
        ASSERT(first == 0 && size == FILE_BYTES);
    } else {
        ASSERT(size == 0 && (reply->status == 304 || reply->status == 412 || reply->status == 416));
    }
}

static void try_upload(HttpRequest *request, const struct stat *file) {
    route(request);
    int verdict = http_check_conditions(request, file);
    ASSERT(verdict == 0 || verdict == 412);
    ASSERT(http_check_conditions(request, NULL) == (http_header(request, "If-Match") ? 412 : 0));
    http_reply_empty(request);
}

static void try_guard(HttpRequest *request) {
    if (guard_admit(request)) {
        ASSERT(http_header(request, "Authorization") || http_header(request, "Cookie"));
        http_declared_body_size(request);
        http_reply_empty(request);
    }
    ASSERT(request->reply.status == 204 || request->reply.status >= 400);
}

// The input has a header on each line.
static void run_headers(const Buffer *input) {
    struct stat file;
    ASSERT(fstat(served_file(), &file) == 0);
    HttpRequest *download = request_with_headers("GET", "/api/files/a/b", input->data, &file);
    HttpRequest *upload = request_with_headers("PUT", "/api/files/a/b", input->data, &file);
    HttpRequest *step = request_with_headers("POST", "/api/worlds/main/step", input->data, &file);
    try_download(download);
    try_upload(upload, &file);
    try_guard(step);
    request_release(download);
    request_release(upload);
    request_release(step);
}

const FuzzTarget http_targets[] = {
    {"url", run_url, INPUT_TEXT, .make_seeds = make_urls},
    {"headers", run_headers, INPUT_TEXT},
    {0},
};
