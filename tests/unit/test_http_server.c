// The HTTP server over real sockets, for what needs a handler under the test's control.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <arpa/inet.h>
#include <cmocka.h>
#include <string.h>
#include <unistd.h>

#include "base/queue.h"
#include "base/text.h"
#include "http/fetch.h"
#include "http/reply.h"
#include "http/server.h"
#include "http/stream.h"

#define GET(target) "GET " target " HTTP/1.1\r\nHost: localhost\r\n\r\n"

typedef struct Fixture {
    HttpRouter router;
    HttpServer *server;
    int port;
    Queue *held;   // requests and streams that handlers pass to the test
    Queue *closed; // streams
} Fixture;

static void echo(HttpRequest *request, void *context) {
    (void)context;
    Buffer body = {0};
    const char *rest = http_path_value(request, "rest");
    buffer_printf(&body, "[\"%s\",\"%s\",%zu]", http_path_value(request, "name"), rest ? rest : "-",
                  http_body(request)->size);
    http_reply_json(request, &body);
}

static void hold(HttpRequest *request, void *context) {
    queue_push(((Fixture *)context)->held, request);
}

static void note_closed(HttpStream *stream, void *context) {
    queue_push(((Fixture *)context)->closed, stream);
}

static void open_stream(HttpRequest *request, void *context) {
    queue_push(((Fixture *)context)->held,
               http_reply_stream(request, HTTP_STREAM_EVENTS, note_closed, context));
}

static void relay(HttpRequest *request, void *context) {
    (void)context;
    Error error;
    json_t *tree = http_fetch_json(request, "/hold", &error);
    if (!tree) {
        http_reply_error(request, &error);
        return;
    }
    Buffer body = {0};
    buffer_printf(&body, "relayed %zu", json_array_size(tree));
    http_reply(request, 200, HTTP_TEXT, &body);
}

static const HttpRoute routes[] = {
    {HTTP_GET, "/echo/{name}.png", .handler = echo},
    {HTTP_GET, "/tree/{name}/{rest...}", .handler = echo},
    {HTTP_PUT, "/tree/{name}", .handler = echo},
    {HTTP_GET, "/hold", .handler = hold},
    {HTTP_GET, "/stream", .handler = open_stream},
    {HTTP_GET, "/relay", .handler = relay, .blocking = true},
    {0},
};

static int start_with(void **state, int request_bytes, int connections, int idle_seconds) {
    Fixture *fixture = *state = NEW(Fixture);
    *fixture = (Fixture){.held = queue_create(8), .closed = queue_create(8)};
    HttpOptions options = {
        .idle_seconds = idle_seconds, .most_request_bytes = request_bytes, .most_connections = connections};
    http_router_add(&fixture->router, "Test", routes, fixture);
    fixture->server = http_server_start(&options, &fixture->router, NULL);
    assert_non_null(fixture->server);
    fixture->port = (int)strtol(strrchr(http_server_url(fixture->server), ':') + 1, NULL, 10);
    return 0;
}

static int start(void **state) {
    return start_with(state, 10, 4, 1);
}

static int start_for_long_uploads(void **state) {
    return start_with(state, 1 << 20, 4, 1);
}

static int start_for_many_uploads(void **state) {
    return start_with(state, 1000, 100, 60);
}

static int stop(void **state) {
    Fixture *fixture = *state;
    if (fixture->server) {
        http_server_stop(fixture->server);
    }
    http_router_free(&fixture->router);
    queue_destroy(fixture->held);
    queue_destroy(fixture->closed);
    free(fixture);
    return 0;
}

static bool send_text(int client, const char *text) {
    return send(client, text, strlen(text), MSG_NOSIGNAL) == (ssize_t)strlen(text);
}

static int connect_and_send(const Fixture *fixture, const char *text) {
    int client = socket(AF_INET, SOCK_STREAM, 0);
    setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 20}, sizeof(struct timeval));
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons((uint16_t)fixture->port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    assert_int_equal(connect(client, (struct sockaddr *)&address, sizeof address), 0);
    assert_true(send_text(client, text));
    return client;
}

// Reads until `wanted` has come, and returns how many bytes that took.
static size_t expect(int client, const char *wanted) {
    Buffer received = {0};
    size_t searched = 0;
    while (!strstr(buffer_text(&received) + searched, wanted)) {
        searched = received.size - MIN(received.size, strlen(wanted));
        char block[4096];
        ssize_t count = recv(client, block, sizeof block, 0);
        if (count <= 0) {
            fail_msg("wanted %s, got %.500s", wanted, buffer_text(&received));
        }
        buffer_append(&received, block, (size_t)count);
    }
    size_t size = received.size;
    buffer_free(&received);
    return size;
}

static void exchange(const Fixture *fixture, const char *request, const char *wanted) {
    int client = connect_and_send(fixture, request);
    expect(client, wanted);
    shutdown(client, SHUT_WR);
    while (recv(client, (char[256]){0}, 256, 0) > 0) {
    }
    close(client);
}

static void reply_text(HttpRequest *request, const char *text) {
    Buffer body = {0};
    buffer_append_text(&body, text);
    http_reply_json(request, &body);
}

static void wait_for_cancel(const HttpRequest *request) {
    for (int tries = 0; tries < 2000 && !cancel_requested(http_cancel(request)); tries++) {
        usleep(10000);
    }
    assert_true(cancel_requested(http_cancel(request)));
}

static void test_patterns(void **state) {
    exchange(*state, GET("/echo/a%2Fb.c%25.png"), "[\"a/b.c%\",\"-\",0]");
    exchange(*state, GET("/tree/r/a/b%20c"), "[\"r\",\"a/b c\",0]");
    exchange(*state, GET("/tree/r"), "[\"r\",\"\",0]");
    exchange(*state, GET("/echo/.png"), "404 Not Found");
    exchange(*state, GET("/echo/a.jpg"), "404 Not Found");
    exchange(*state, GET("/echo/a%00.png"), "400 Bad Request");
    exchange(*state, "DELETE /tree/r HTTP/1.1\r\nHost: localhost\r\n\r\n", "Allow: GET, HEAD, PUT");
}

static void test_body_limit_counts_chunks(void **state) {
#define CHUNKED "PUT /tree/r HTTP/1.1\r\nHost: localhost\r\nTransfer-Encoding: chunked\r\n\r\n5\r\n12345\r\n"
    exchange(*state, CHUNKED "5\r\n67890\r\n0\r\n\r\n", "[\"r\",\"-\",10]");
    exchange(*state, CHUNKED "6\r\n678901\r\n0\r\n\r\n", "limit of 10 bytes");
    exchange(*state, "PUT /tree/r HTTP/1.1\r\nHost: localhost\r\nContent-Length: 99999999999\r\n\r\n",
             "limit of 10 bytes");
}

static void test_deferred_replies_keep_the_connection(void **state) {
    Fixture *fixture = *state;
    int client = connect_and_send(fixture, "");
    for (int i = 0; i < 200; i++) {
        assert_true(send_text(client, GET("/hold")));
        reply_text(queue_pop(fixture->held), "later");
        expect(client, "later");
    }
    close(client);
}

static void test_vanished_client_cancels_through_a_fetch(void **state) {
    Fixture *fixture = *state;
    int client = connect_and_send(fixture, GET("/relay"));
    reply_text(queue_pop(fixture->held), "[1,2,3]");
    expect(client, "relayed 3");

    assert_true(send_text(client, GET("/relay")));
    HttpRequest *request = queue_pop(fixture->held);
    assert_false(cancel_requested(http_cancel(request)));
    close(client);
    wait_for_cancel(request);
    reply_text(request, "[]");
}

static void test_stop_with_requests_waiting(void **state) {
    Fixture *fixture = *state;
    int waiting = connect_and_send(fixture, GET("/hold"));
    HttpRequest *request = queue_pop(fixture->held);
    int streaming = connect_and_send(fixture, GET("/stream"));
    HttpStream *stream = queue_pop(fixture->held);

    http_server_stop(fixture->server);
    fixture->server = NULL;
    expect(waiting, "the server is stopping");
    expect(streaming, "\r\n0\r\n\r\n");
    assert_int_equal(queue_length(fixture->closed), 1);
    assert_ptr_equal(queue_pop(fixture->closed), stream);
    assert_true(cancel_requested(http_cancel(request)));
    reply_text(request, "too late");
    close(waiting);
    close(streaming);
}

static void send_event(HttpStream *stream, const char *name, int number, int width) {
    Buffer text = {0};
    buffer_printf(&text, "%*d!", width, number);
    const SharedBytes *data = shared_bytes_take(&text);
    http_stream_send_event(stream, name, data);
    shared_bytes_release(data);
}

static void test_slow_stream_gets_the_latest_of_each_name(void **state) {
    Fixture *fixture = *state;
    int client = connect_and_send(fixture, GET("/stream"));
    HttpStream *stream = queue_pop(fixture->held);
    send_event(stream, "rare", 7, 1);
    expect(client, "event: rare\ndata: 7!\n\n");
    for (int i = 1; i <= 200; i++) {
        send_event(stream, NULL, i, 100000);
    }
    assert_in_range(expect(client, "200!"), 100000, 100 * 100000);
    close(client);
    assert_ptr_equal(queue_pop(fixture->closed), stream);
}

static void test_connection_limit_is_a_quick_refusal(void **state) {
    Fixture *fixture = *state;
    int clients[4];
    HttpRequest *requests[4];
    for (int i = 0; i < 4; i++) {
        clients[i] = connect_and_send(fixture, GET("/hold"));
        requests[i] = queue_pop(fixture->held);
    }
    exchange(fixture, GET("/tree/r"), "limit of 4 connections");
    for (int i = 0; i < 4; i++) {
        reply_text(requests[i], "done");
        expect(clients[i], "done");
        close(clients[i]);
    }
}

// Sends `piece` ten times a second, and returns how many went before the server hung up.
static int trickle(int client, const char *piece, int most) {
    int sent = 0;
    while (sent < most && send_text(client, piece)) {
        usleep(100000);
        sent++;
    }
    return sent;
}

static void test_trickling_client_is_dropped_but_a_waiting_one_is_not(void **state) {
    Fixture *fixture = *state;
    int waiting = connect_and_send(fixture, GET("/hold"));
    int trickling = connect_and_send(fixture, "GET /hold HTTP/1.1\r\nX-Slow: ");
    assert_true(trickle(trickling, "x", 200) < 200);
    reply_text(queue_pop(fixture->held), "patience");
    expect(waiting, "patience");
    close(waiting);
    close(trickling);
}

// Sends the head of an upload, and the first `sent` bytes of its body.
static int begin_upload(const Fixture *fixture, int size, int sent) {
    char *text = text_format("PUT /tree/r HTTP/1.1\r\nHost: localhost\r\nContent-Length: %d\r\n\r\n%*s", size,
                             sent, "");
    int client = connect_and_send(fixture, text);
    free(text);
    return client;
}

static void test_an_upload_must_keep_up_its_rate(void **state) {
    // At 40 kB a second, for twice the idle time.
    char *piece = text_format("%4000s", "");
    int steady = begin_upload(*state, 20 * 4000, 0);
    assert_int_equal(trickle(steady, piece, 20), 20);
    expect(steady, ",80000]");
    close(steady);
    free(piece);

    // The quick start would pay for 50 seconds at the least rate.
    int flagging = begin_upload(*state, 300000, 200000);
    assert_true(trickle(flagging, "x", 200) < 200);
    close(flagging);
}

static bool is_refused_for_memory(const Fixture *fixture) {
    int client = begin_upload(fixture, 1, 1);
    char status[sizeof "HTTP/1.1 200"] = {0};
    assert_int_equal(recv(client, status, sizeof status - 1, MSG_WAITALL), sizeof status - 1);
    close(client);
    return text_ends_with(status, "503");
}

static void wait_for_refusal(const Fixture *fixture, bool is_wanted) {
    for (int tries = 0; is_refused_for_memory(fixture) != is_wanted; tries++) {
        assert_true(tries < 1000);
        usleep(10000);
    }
}

static void test_bodies_in_progress_are_capped(void **state) {
    int clients[17];
    for (int i = 0; i < 16; i++) {
        clients[i] = begin_upload(*state, 1000, 999);
    }
    assert_false(is_refused_for_memory(*state));
    clients[16] = begin_upload(*state, 1000, 999);
    wait_for_refusal(*state, true);
    exchange(*state, GET("/tree/r"), "200 OK");
    for (int i = 0; i < 17; i++) {
        close(clients[i]);
    }
    wait_for_refusal(*state, false);
}

static void test_a_quiet_stream_has_heartbeats_and_outlasts_the_idle_time(void **state) {
    Fixture *fixture = *state;
    int client = connect_and_send(fixture, GET("/stream"));
    HttpStream *stream = queue_pop(fixture->held);
    for (int beat = 0; beat < 6; beat++) {
        expect(client, "\r\n:\n\n");
    }
    send_event(stream, NULL, 1, 1);
    expect(client, "data: 1!");
    close(client);
    assert_ptr_equal(queue_pop(fixture->closed), stream);
}

static void test_port_in_use(void **state) {
    Fixture *fixture = *state;
    Error error;
    assert_null(http_server_start(&(HttpOptions){.port = fixture->port}, &fixture->router, &error));
    assert_non_null(strstr(error.message, "already in use"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(test_patterns, start, stop),
        cmocka_unit_test_setup_teardown(test_body_limit_counts_chunks, start, stop),
        cmocka_unit_test_setup_teardown(test_deferred_replies_keep_the_connection, start, stop),
        cmocka_unit_test_setup_teardown(test_vanished_client_cancels_through_a_fetch, start, stop),
        cmocka_unit_test_setup_teardown(test_stop_with_requests_waiting, start, stop),
        cmocka_unit_test_setup_teardown(test_slow_stream_gets_the_latest_of_each_name, start, stop),
        cmocka_unit_test_setup_teardown(test_connection_limit_is_a_quick_refusal, start, stop),
        cmocka_unit_test_setup_teardown(test_trickling_client_is_dropped_but_a_waiting_one_is_not, start,
                                        stop),
        cmocka_unit_test_setup_teardown(test_an_upload_must_keep_up_its_rate, start_for_long_uploads, stop),
        cmocka_unit_test_setup_teardown(test_bodies_in_progress_are_capped, start_for_many_uploads, stop),
        cmocka_unit_test_setup_teardown(test_a_quiet_stream_has_heartbeats_and_outlasts_the_idle_time, start,
                                        stop),
        cmocka_unit_test_setup_teardown(test_port_in_use, start, stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
