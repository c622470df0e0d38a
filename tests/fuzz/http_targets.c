// A request's target, through decoding, routing and the reading of its parameters. No socket is involved.
#include "http/exchange.h"
#include "http/url.h"
#include "tests/fuzz/fuzz.h"

static const HttpParameter parameters[] = {
    {"tick", HTTP_INTEGER}, {"fov_deg", HTTP_NUMBER}, {"shadows", HTTP_BOOLEAN}, {"view", HTTP_STRING}, {0}};

// One of each form of pattern.
static const HttpRoute routes[] = {
    {HTTP_GET, "/"},
    {HTTP_POST, "/api/worlds/{world}/step"},
    {HTTP_GET, "/api/worlds/{world}/bodies/{name}", .parameters = parameters},
    {HTTP_GET, "/api/textures/{id}.png"},
    {HTTP_GET, "/api/files/{root}/{path...}"},
    {HTTP_GET, "/files/{path...}", .page_title = "Files"},
    {0},
};

static const Site *site(void) {
    static HttpRouter router;
    static Site one = {.router = &router};
    if (!one.mailbox) {
        http_router_add(&router, "All", routes, NULL);
        one.mailbox = mailbox_create(NULL);
    }
    return &one;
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
    Buffer allowed = {0};
    router_match(request, &allowed);
    if (request->entry && !request->is_malformed) {
        read_parameters(request);
        http_path_to_top(request);
    }
    buffer_free(&allowed);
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

const FuzzTarget http_targets[] = {
    {"url", run_url, INPUT_TEXT, .make_seeds = make_urls},
    {0},
};
