// The server inside the host program, and the host's own pages.
#include "base/escaping_format.h"
#include "base/forking.h"
#include "base/trace.h"
#include "library/world_handle.h"
#include "server/pages/custom_page.h"
#include "server/pages/pages.h"

typedef struct Serving {
    HttpServer *server;
    Arena texts; // that its options point to
} Serving;

static HttpOptions http_options_of(const OrreryServeOptions *options, const Limits *limits,
                                   Serving *serving) {
    size_t count = 0;
    while (options->allowed_hosts && options->allowed_hosts[count]) {
        count++;
    }
    const char **hosts = arena_allocate(&serving->texts, count, sizeof(const char *));
    for (size_t i = 0; i < count; i++) {
        hosts[i] = arena_copy_optional(&serving->texts, options->allowed_hosts[i]);
    }
    return (HttpOptions){.bind = arena_copy_optional(&serving->texts, options->bind),
                         .port = (int)options->port,
                         .token = arena_copy_optional(&serving->texts, options->token),
                         .allowed_hosts = hosts,
                         .allowed_host_count = count,
                         .read_only = options->read_only,
                         .most_request_bytes = limits->request_bytes,
                         .most_connections = limits->connections,
                         .write_error_page = pages_write_error};
}

static bool check_options(const OrreryServeOptions *options, Error *error) {
    if (options->port > UINT16_MAX) {
        return error_set(error, ERROR_INVALID, "a port is at most %d", UINT16_MAX);
    }
    return !options->token || http_token_check(options->token, error);
}

// With the family's lock held.
static const char *start_serving(OrreryWorld *world, const OrreryServeOptions *options, Error *error) {
    Family *family = world->family;
    if (family->served_by) {
        error_set(error, ERROR_CONFLICT, "these worlds are served already, at %s",
                  http_server_url(family->served_by->serving->server));
        return NULL;
    }
    Serving *serving = NEW(Serving);
    HttpOptions http = http_options_of(options, &family->app->options.limits, serving);
    serving->server = http_server_start(&http, &family->app->router, error);
    if (!serving->server) {
        arena_free(&serving->texts);
        free(serving);
        return NULL;
    }
    trace_enable();
    family->served_by = world;
    world->serving = serving;
    return http_server_url(serving->server);
}

const char *orrery_world_serve(OrreryWorld *world, const OrreryServeOptions *options, OrreryError *error) {
    WorldCall call;
    OrreryServeOptions read;
    const char *url = NULL;
    if (world_call_begin(&call, world, error) &&
        options_read(options, &read, sizeof read, &call.base.error) &&
        check_options(&read, &call.base.error)) {
        pthread_mutex_lock(&world->family->lock);
        url = start_serving(world, &read, &call.base.error);
        pthread_mutex_unlock(&world->family->lock);
    }
    return world_call_end_with(&call, (char *)url);
}

void orrery_world_stop_serving(OrreryWorld *world) {
    if (!world || world->generation != fork_generation()) {
        return;
    }
    Family *family = world->family;
    pthread_mutex_lock(&family->lock);
    Serving *serving = world->serving;
    world->serving = NULL;
    family->served_by = serving ? NULL : family->served_by;
    pthread_mutex_unlock(&family->lock);
    if (serving) {
        http_server_stop(serving->server);
        arena_free(&serving->texts);
        free(serving);
    }
}

struct OrreryPage {
    Page *page;
    bool has_failed;
};

typedef struct HostPage {
    OrreryPageWriter *write;
    void *context;
} HostPage;

static bool write_page(Page *page, void *context) {
    const HostPage *host_page = context;
    OrreryPage written = {page};
    host_page->write(&written, host_page->context);
    return !written.has_failed;
}

bool orrery_world_add_page(OrreryWorld *world, const char *path, const char *title, OrreryPageWriter *write,
                           void *context, OrreryError *error) {
    WorldCall call;
    if (!world_call_begin(&call, world, error) || !REQUIRE(write, &call.base.error)) {
        return world_call_end(&call, false);
    }
    Family *family = world->family;
    pthread_mutex_lock(&family->lock);
    HostPage *host_page = arena_allocate(&family->arena, 1, sizeof *host_page);
    pthread_mutex_unlock(&family->lock);
    *host_page = (HostPage){write, context};
    CustomPage page = {path, title, .write = write_page, .context = host_page};
    return world_call_end(&call, custom_page_add(&family->app->router, &page, &call.base.error));
}

void orrery_page_html(OrreryPage *page, const char *format, ...) {
    if (!page || page->has_failed) {
        return;
    }
    Error *error = &page->page->error;
    va_list arguments;
    va_start(arguments, format);
    page->has_failed =
        !REQUIRE(format, error) || !escaping_format(page->page->out, html_escape, format, arguments, error);
    va_end(arguments);
}

void orrery_page_markup(OrreryPage *page, const char *markup) {
    if (page && markup) {
        buffer_append_text(page->page->out, markup);
    }
}

const char *orrery_page_query(const OrreryPage *page, const char *name) {
    return page && name ? page_query(page->page, name, NULL) : NULL;
}

void orrery_page_fail(OrreryPage *page, const char *message) {
    if (page) {
        error_set(&page->page->error, ERROR_SYSTEM, "%s", message ? message : "the page failed");
        page->has_failed = true;
    }
}
