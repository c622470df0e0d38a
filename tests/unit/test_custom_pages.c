// Pages that a program adds to a running inspector, read over real sockets.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <arpa/inet.h>
#include <cmocka.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "base/thread.h"
#include "http/server.h"
#include "server/lifecycle.h"
#include "server/pages/custom_page.h"
#include "server/pages/pages.h"

enum {
    ADDING_THREADS = 3,
    CONTESTED_PAGES = 40
};

typedef struct Fixture {
    App *app;
    HttpServer *server;
    Buffer reply;
    _Atomic int pages_added, threads_done;
} Fixture;

static int start(void **state) {
    Fixture *fixture = *state = NEW(Fixture);
    fixture->app =
        app_create(&(AppOptions){.limits = default_limits, .paused = true, .read_only = true}, NULL);
    assert_non_null(fixture->app);
    fixture->server =
        http_server_start(&(HttpOptions){.write_error_page = pages_write_error}, &fixture->app->router, NULL);
    assert_non_null(fixture->server);
    return 0;
}

static int stop(void **state) {
    Fixture *fixture = *state;
    app_stop_drawing(fixture->app);
    http_server_stop(fixture->server);
    app_destroy(fixture->app, NULL);
    buffer_free(&fixture->reply);
    free(fixture);
    return 0;
}

// The whole reply, which lasts until the next.
static const char *get(Fixture *fixture, const char *target) {
    long port = strtol(strrchr(http_server_url(fixture->server), ':') + 1, NULL, 10);
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons((uint16_t)port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(client, (struct sockaddr *)&address, sizeof address), 0);
    dprintf(client, "GET %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n", target);
    buffer_truncate(&fixture->reply, 0);
    char block[4096];
    for (ssize_t count; (count = recv(client, block, sizeof block, 0)) > 0;) {
        buffer_append(&fixture->reply, block, (size_t)count);
    }
    close(client);
    return buffer_text(&fixture->reply);
}

static void expect(Fixture *fixture, const char *target, const char *wanted) {
    const char *reply = get(fixture, target);
    if (!strstr(reply, wanted)) {
        fail_msg("%s lacks %s: %.2000s", target, wanted, reply);
    }
}

static bool write_text(Page *page, void *text) {
    html(page->out, "<p>%s%s</p>", (const char *)text, page_query(page, "more", ""));
    return true;
}

static bool add(Fixture *fixture, const char *path, Error *error) {
    return custom_page_add(&fixture->app->router,
                           &(CustomPage){path, "Title", .write = write_text, .context = "text"}, error);
}

static void a_page_lists_itself_and_its_text_stays_text(void **state) {
    Fixture *fixture = *state;
    expect(fixture, "/game/enemies", "HTTP/1.1 404");
    char path[] = "/game/enemies";
    char title[] = "Orcs & <b>";
    char summary[] = "Who is \"about\"";
    assert_true(custom_page_add(&fixture->app->router,
                                &(CustomPage){path, title, summary, write_text, "<i>Grub"}, NULL));
    path[1] = title[0] = summary[0] = '?';

    expect(fixture, "/game/enemies?more=%3Cu%3E", "<p>&lt;i&gt;Grub&lt;u&gt;</p></main>");
    expect(fixture, "/game/enemies", "<h1>Orcs &amp; &lt;b&gt;</h1>");
    expect(fixture, "/game/enemies", "<a href=\"game/enemies\" aria-current=\"page\">");
    expect(fixture, "/log", "<a href=\"game/enemies\" aria-current=\"false\">Orcs &amp; &lt;b&gt;</a>");
    expect(fixture, "/", "href=\"game/enemies\"><b>Orcs &amp; &lt;b&gt;</b>Who is &quot;about&quot;</a>");
    assert_null(strstr(get(fixture, "/game/enemies?fragment=1"), "<nav"));

    json_t *api = json_loads(strstr(get(fixture, "/openapi.json"), "\r\n\r\n"), 0, NULL);
    json_t *operation =
        json_object_get(json_object_get(json_object_get(api, "paths"), "/game/enemies"), "get");
    assert_string_equal(text_at(operation, "x-page"), "Orcs & <b>");
    json_decref(api);
}

static bool write_failure(Page *page, void *reason) {
    return reason && error_set(&page->error, ERROR_NOT_FOUND, "%s", (const char *)reason);
}

static void a_page_that_fails_shows_its_error(void **state) {
    Fixture *fixture = *state;
    HttpRouter *router = &fixture->app->router;
    assert_true(
        custom_page_add(router, &(CustomPage){"/gone", "Gone", NULL, write_failure, "no <orc>"}, NULL));
    assert_true(custom_page_add(router, &(CustomPage){"/mute", "Mute", .write = write_failure}, NULL));
    expect(fixture, "/gone", "HTTP/1.1 404");
    expect(fixture, "/gone", "no &lt;orc&gt;");
    expect(fixture, "/mute", "HTTP/1.1 500");
}

static void a_bad_or_taken_path_is_refused(void **state) {
    Fixture *fixture = *state;
    static const char *const bad[] = {NULL,  "",        "/",         "plain",   "//site",
                                      "/a/", "/a/../b", "/script:x", "/{name}", "/a b"};
    static const char *const taken[] = {"/mine",     "/log",   "/healthz", "/worlds/main",
                                        "/static/x", "/login", "/api/new"};
    assert_true(add(fixture, "/mine", NULL));
    size_t count = fixture->app->router.count;
    Error error;
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        assert_false(add(fixture, bad[i], &error));
        assert_int_equal(error.kind, ERROR_INVALID);
    }
    for (size_t i = 0; i < COUNT_OF(taken); i++) {
        assert_false(add(fixture, taken[i], &error));
        assert_int_equal(error.kind, ERROR_CONFLICT);
    }
    assert_int_equal(fixture->app->router.count, count);
}

static bool add_numbered(Fixture *fixture, int number, Error *error) {
    char *path = text_format("/page-%d", number);
    bool is_added = add(fixture, path, error);
    free(path);
    return is_added;
}

static void a_full_router_says_so_and_serves_on(void **state) {
    Fixture *fixture = *state;
    Error error;
    for (int number = 0; add_numbered(fixture, number, &error); number++) {
    }
    assert_int_equal(error.kind, ERROR_LIMIT);
    assert_int_equal(fixture->app->router.count, HTTP_MAX_ROUTES);
    expect(fixture, "/page-300", "<p>text</p>");
}

static void *add_contested_pages(void *context) {
    Fixture *fixture = context;
    for (int number = 0; number < CONTESTED_PAGES; number++) {
        fixture->pages_added += add_numbered(fixture, number, NULL);
        usleep(500);
    }
    fixture->threads_done++;
    return NULL;
}

static void threads_add_each_page_once_while_it_serves(void **state) {
    Fixture *fixture = *state;
    pthread_t threads[ADDING_THREADS];
    for (int i = 0; i < ADDING_THREADS; i++) {
        assert_int_equal(thread_start(&threads[i], "adder", add_contested_pages, fixture), 0);
    }
    do {
        expect(fixture, "/", "</html>");
        expect(fixture, "/openapi.json", "\"components\"");
    } while (fixture->threads_done < ADDING_THREADS);
    for (int i = 0; i < ADDING_THREADS; i++) {
        pthread_join(threads[i], NULL);
    }
    assert_int_equal(fixture->pages_added, CONTESTED_PAGES);
    for (int number = 0; number < CONTESTED_PAGES; number++) {
        char *path = text_format("/page-%d", number);
        expect(fixture, path, "<p>text</p>");
        free(path);
    }
}

int main(void) {
    signal(SIGPIPE, SIG_IGN);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(a_page_lists_itself_and_its_text_stays_text, start, stop),
        cmocka_unit_test_setup_teardown(a_page_that_fails_shows_its_error, start, stop),
        cmocka_unit_test_setup_teardown(a_bad_or_taken_path_is_refused, start, stop),
        cmocka_unit_test_setup_teardown(a_full_router_says_so_and_serves_on, start, stop),
        cmocka_unit_test_setup_teardown(threads_add_each_page_once_while_it_serves, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
