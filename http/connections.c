#include "http/connections.h"

#include <fcntl.h>
#include <inttypes.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"
#include "base/log.h"
#include "base/metrics.h"
#include "base/text.h"
#include "http/guard.h"
#include "http/reply.h"
#include "http/response.h"
#include "http/stream_reader.h"

enum {
    // Past its own limit libmicrohttpd leaves clients waiting in silence, so we accept these few to refuse
    // them.
    SPARE_CONNECTIONS = 64,
    HEARTBEATS_AN_IDLE_TIME = 4,
    WARNING_SECONDS = 10,
    SLOWEST_UPLOAD_BYTES_A_SECOND = 4096,
    // Bodies in progress may total this many times the limit for one.
    BODIES_IN_MEMORY = 16,
    // Of a refused body, up to this many times the limit is read and dropped; see drain.h.
    BODIES_TO_DISCARD = 8,
    // A route's receiver gets about this much at a time. A body that is longer is not waited for once it has
    // been refused.
    PIECE_BYTES = 256 * 1024,
    // What the kernel may hold of a stream. More would make a slow client see the past.
    STREAM_UNSENT_BYTES = 64 * 1024,
};

struct Connection {
    Connections *all;
    struct MHD_Connection *handle;
    int socket;
    size_t index; // in `all->open`
    bool is_over_limit, is_suspended, client_has_gone;
    double deadline; // for the request to have arrived; 0 once it has
    double suspended_at, completed_at;
    bool is_in_lock_step;
    bool is_lent;          // a worker has its request, to take a piece of the body
    bool is_before_body;   // the receiver is being asked whether it wants one
    bool is_refused_early; // so its body may still be coming

    HttpRequest *request;  // NULL between requests
    size_t received, kept; // bytes of its body
};

static Metric open_connections = {
    .name = "orrery_http_connections", .help = "Open HTTP connections", .kind = METRIC_GAUGE};

static void expect_request(Connection *connection) {
    connection->deadline = clock_seconds() + connection->all->site.options.idle_seconds;
}

static void suspend(Connection *connection) {
    connection->is_suspended = true;
    connection->suspended_at = clock_seconds();
    MHD_suspend_connection(connection->handle);
}

static void resume(Connection *connection) {
    if (connection->is_suspended) {
        connection->is_suspended = false;
        MHD_resume_connection(connection->handle);
    }
}

// Of a body whose own limit is `limit`.
static int64_t most_bytes_to_discard(const HttpOptions *options, int64_t limit) {
    return MAX(options->most_request_bytes * BODIES_TO_DISCARD, limit);
}

// libmicrohttpd is about to close its own descriptor.
static void start_draining(const Connection *connection) {
    const HttpOptions *options = &connection->all->site.options;
    Drain drain = {.socket = fcntl(connection->socket, F_DUPFD_CLOEXEC, 0),
                   .bytes_left = most_bytes_to_discard(options, options->most_upload_bytes),
                   .deadline = clock_seconds() + options->idle_seconds};
    if (drain.socket >= 0) {
        drains_add(&connection->all->drains, drain);
    }
}

static void on_connection(void *context, struct MHD_Connection *handle, void **slot,
                          enum MHD_ConnectionNotificationCode change) {
    Connections *all = context;
    Connection *connection = *slot;
    if (change == MHD_CONNECTION_NOTIFY_STARTED) {
        connection = *slot = NEW(Connection);
        *connection = (Connection){
            .all = all,
            .handle = handle,
            .socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd,
            .index = all->open.count,
            .is_over_limit = (int64_t)all->open.count >= all->site.options.most_connections,
        };
        expect_request(connection);
        ARRAY_PUSH(&all->open, connection);
        all->opened_since_sweep++;
    } else {
        if (connection->is_refused_early) {
            start_draining(connection);
        }
        Connection *last = all->open.items[--all->open.count];
        last->index = connection->index;
        all->open.items[last->index] = last;
        free(connection);
    }
    metric_set(&open_connections, (double)all->open.count);
}

// Only this callback sees the target before libmicrohttpd decodes it, which loses %2F and stops at %00.
static void *on_target(void *context, const char *target, struct MHD_Connection *handle) {
    Connections *all = context;
    Connection *connection =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    connection->request = request_create(&all->site, target ? target : "");
    connection->request->connection = connection;
    connection->received = connection->kept = 0;
    connection->is_in_lock_step = clock_seconds() < connection->completed_at + LINGER_SECONDS;
    return connection;
}

static void on_completed(void *context, struct MHD_Connection *handle, void **slot,
                         enum MHD_RequestTerminationCode how) {
    (void)handle, (void)how;
    Connections *all = context;
    Connection *connection = *slot;
    if (!connection || !connection->request) {
        return;
    }
    HttpRequest *request = connection->request;
    if (!request->is_answered) {
        cancel_request(&request->cancel);
    } else if (request->reply.stream) {
        stream_report_closed(request->reply.stream);
    }
    all->body_bytes -= connection->kept;
    connection->request = NULL;
    request->connection = NULL;
    request_release(request);
    expect_request(connection);
    connection->completed_at = clock_seconds();
    if (connection->is_in_lock_step) {
        linger_expect_client(&all->linger, connection->completed_at);
    }
}

static ssize_t on_stream_read(void *context, uint64_t position, char *out, size_t capacity) {
    (void)position;
    Connection *connection = context;
    if (connection->client_has_gone) {
        return MHD_CONTENT_READER_END_WITH_ERROR;
    }
    ssize_t count = stream_read(connection->request->reply.stream, out, capacity);
    if (count == STREAM_ENDED || (count == 0 && connection->all->is_stopping)) {
        return MHD_CONTENT_READER_END_OF_STREAM;
    }
    if (count == 0) {
        suspend(connection);
    }
    return count;
}

static enum MHD_Result send_reply(Connection *connection) {
    Reply *reply = &connection->request->reply;
    if (reply->stream) {
        int bytes = STREAM_UNSENT_BYTES;
        setsockopt(connection->socket, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &bytes, sizeof bytes);
    }
    connection->deadline = 0;
    bool is_head = text_equal(connection->request->method, MHD_HTTP_METHOD_HEAD);
    return response_queue(connection->handle, reply, is_head, on_stream_read, connection);
}

static enum MHD_Result keep_header(void *context, enum MHD_ValueKind kind, const char *name,
                                   const char *value) {
    (void)kind;
    HttpRequest *request = context;
    NamedText header = {arena_copy_text(&request->arena, name),
                        arena_copy_text(&request->arena, value ? value : "")};
    ARRAY_PUSH(&request->headers, header);
    return MHD_YES;
}

static bool comes_in_pieces(const HttpRequest *request) {
    return request->entry && request->entry->route->receiver;
}

static int64_t most_body_bytes(const HttpRequest *request) {
    const HttpOptions *options = &request->site.options;
    return comes_in_pieces(request) ? options->most_upload_bytes : options->most_request_bytes;
}

static void refuse_large_body(HttpRequest *request, void *context) {
    (void)context;
    http_reply_problem(
        request, MHD_HTTP_CONTENT_TOO_LARGE, "the request body is over the limit of %" PRId64 " bytes (%s)",
        most_body_bytes(request), comes_in_pieces(request) ? "--max-upload-bytes" : "--max-request-bytes");
}

static void refuse_for_memory(HttpRequest *request, void *context) {
    (void)context;
    http_reply_error(request,
                     &(Error){ERROR_BUSY, "too many large requests are arriving; try again shortly"});
}

static void refuse_for_stop(HttpRequest *request, void *context) {
    (void)context;
    http_reply_error(request, &(Error){ERROR_UNAVAILABLE, "the server is stopping"});
}

static void check_head(HttpRequest *request, void *context) {
    if (!guard_admit(request)) {
        return;
    }
    if (http_declared_body_size(request) > most_body_bytes(request)) {
        refuse_large_body(request, context);
        return;
    }
    request_release(request); // nobody owes a reply until the body has come
}

// The client waits meanwhile, so a slow disk slows it down and fills no memory.
static void lend_to_receiver(Connection *connection) {
    HttpRequest *request = connection->request;
    // Once the server is stopping, nobody would resume the connection.
    HttpHandler *hand_over = connection->all->is_stopping ? refuse_for_stop : workers_dispatch_piece;
    request_run_here(request_retain(request), hand_over, connection->all->workers);
    if (!request->is_answered) {
        connection->is_lent = true;
        suspend(connection);
    }
}

// A reply at this point closes the connection, so it is only for a body that should not be sent at all.
static enum MHD_Result refuse_early_if_due(Connection *connection) {
    const HttpRequest *request = connection->request;
    int64_t size = http_declared_body_size(request);
    connection->is_before_body = false;
    connection->is_refused_early =
        request->is_answered &&
        (http_header(request, "Expect") || size > MIN(PIECE_BYTES, most_body_bytes(request)));
    return connection->is_refused_early ? send_reply(connection) : MHD_YES;
}

static enum MHD_Result receive_head(Connection *connection, const char *method) {
    HttpRequest *request = connection->request;
    request->method = arena_copy_text(&request->arena, method);
    MHD_get_connection_values(connection->handle, MHD_HEADER_KIND, keep_header, request);
    if (connection->is_over_limit) {
        char detail[128];
        snprintf(detail, sizeof detail,
                 "the server is at its limit of %" PRId64 " connections (--max-connections)",
                 request->site.options.most_connections);
        connection->is_refused_early = http_declared_body_size(request) > 0;
        return response_queue_refusal(connection->handle, MHD_HTTP_SERVICE_UNAVAILABLE, detail);
    }
    expect_request(connection);
    request_run_here(request_retain(request), check_head, NULL);
    if (!request->is_answered && comes_in_pieces(request) && http_declared_body_size(request) > PIECE_BYTES) {
        connection->is_before_body = true;
        lend_to_receiver(connection);
    }
    return connection->is_lent ? MHD_YES : refuse_early_if_due(connection);
}

// Counts the bytes, since chunked encoding overrides Content-Length.
static enum MHD_Result receive_body(Connection *connection, const char *bytes, size_t size) {
    HttpRequest *request = connection->request;
    Connections *all = connection->all;
    size_t limit = (size_t)most_body_bytes(request);
    connection->received += size;
    // A quick start earns no more than the idle time, or a trickle could then hold its memory for an hour.
    double earned = connection->deadline + (double)size / SLOWEST_UPLOAD_BYTES_A_SECOND;
    expect_request(connection);
    connection->deadline = MIN(connection->deadline, earned);
    if (request->is_answered) {
        return (int64_t)connection->received > most_bytes_to_discard(&request->site.options, (int64_t)limit)
                   ? MHD_NO
                   : MHD_YES;
    }
    if (connection->received > limit) {
        request_run_here(request_retain(request), refuse_large_body, NULL);
    } else if (comes_in_pieces(request)) {
        buffer_append(&request->body, bytes, size);
    } else if (all->body_bytes / BODIES_IN_MEMORY > limit) {
        request_run_here(request_retain(request), refuse_for_memory, NULL);
    } else {
        buffer_append(&request->body, bytes, size);
        connection->kept += size;
        all->body_bytes += size;
    }
    return MHD_YES;
}

static bool has_full_piece(const HttpRequest *request) {
    return !request->is_answered && comes_in_pieces(request) && request->body.size >= PIECE_BYTES;
}

// Runs when the whole request has come, and again after each resume.
static enum MHD_Result answer(Connection *connection) {
    HttpRequest *request = connection->request;
    Connections *all = connection->all;
    connection->deadline = 0;
    if (connection->client_has_gone) {
        return MHD_NO;
    }
    if (!request->is_answered && all->is_stopping) {
        return response_queue_refusal(connection->handle, MHD_HTTP_SERVICE_UNAVAILABLE,
                                      "the server is stopping");
    }
    if (!request->is_answered && !request->is_dispatched) {
        request->is_dispatched = true;
        request_run_here(request_retain(request), workers_dispatch, all->workers);
    }
    if (request->is_answered) {
        return send_reply(connection);
    }
    suspend(connection);
    return MHD_YES;
}

static enum MHD_Result on_access(void *context, struct MHD_Connection *handle, const char *url,
                                 const char *method, const char *version, const char *bytes, size_t *size,
                                 void **slot) {
    (void)context, (void)handle, (void)url, (void)version;
    Connection *connection = *slot;
    if (!connection->request->method) {
        return receive_head(connection, method);
    }
    if (connection->is_lent) {
        return connection->is_suspended ? MHD_YES : MHD_NO; // the client has gone, or the server is stopping
    }
    if (connection->is_before_body) {
        return refuse_early_if_due(connection);
    }
    if (*size == 0) {
        return answer(connection);
    }
    if (has_full_piece(connection->request)) {
        lend_to_receiver(connection);
    }
    if (connection->is_lent) {
        return MHD_YES; // these bytes are offered again
    }
    size_t count = *size;
    *size = 0;
    return receive_body(connection, bytes, count);
}

// Most of the library's messages are about clients' mistakes, and may quote their URLs. This one is ours to
// act on.
static void on_library_message(void *context, const char *format, va_list arguments) {
    (void)arguments;
    Connections *all = context;
    if (!strstr(format, "resource limit")) {
        return;
    }
    all->cannot_accept = true;
    double now = clock_seconds();
    if (now >= all->next_warning) {
        log_warning("out of file descriptors at %zu connections; new ones wait (see ulimit -n)",
                    all->open.count);
        all->next_warning = now + WARNING_SECONDS;
    }
}

struct MHD_Daemon *connections_start_daemon(Connections *connections, int listener) {
    // clang-format off
    return MHD_start_daemon(MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_ERROR_LOG, 0, NULL, NULL,
        on_access, connections,
        MHD_OPTION_EXTERNAL_LOGGER, on_library_message, connections,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)(connections->site.options.most_connections + SPARE_CONNECTIONS),
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)connections->site.options.idle_seconds,
        MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1, // or it would not use sendfile
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, connections,
        MHD_OPTION_URI_LOG_CALLBACK, on_target, connections,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, connections,
        MHD_OPTION_END);
    // clang-format on
}

void connections_wake(HttpRequest *request) {
    request->is_answered = !request->wants_next_piece;
    request->wants_next_piece = false;
    if (request->connection) {
        request->connection->is_lent = false;
        resume(request->connection);
    }
}

static void check_suspended(Connection *connection, bool has_hung_up, double now) {
    HttpRequest *request = connection->request;
    double quiet_seconds = (double)request->site.options.idle_seconds / HEARTBEATS_AN_IDLE_TIME;
    if (has_hung_up) {
        connection->client_has_gone = true;
        resume(connection);
    } else if (request->is_answered && now - connection->suspended_at > quiet_seconds) {
        stream_send_heartbeat(request->reply.stream);
    }
}

static void check_arriving(const Connection *connection, bool has_hung_up, double now) {
    if (now > connection->deadline) {
        shutdown(connection->socket, SHUT_RDWR);
    } else if (has_hung_up) {
        // This wakes libmicrohttpd, which reads whatever is left and then finds the end.
        shutdown(connection->socket, SHUT_RD);
    }
}

void connections_sweep(Connections *connections) {
    size_t count = connections->open.count;
    struct pollfd *watched = NEW_ARRAY(struct pollfd, count);
    for (size_t i = 0; i < count; i++) {
        watched[i] = (struct pollfd){.fd = connections->open.items[i]->socket, .events = POLLRDHUP};
    }
    poll(watched, count, 0);
    double now = clock_seconds();
    for (size_t i = 0; i < count; i++) {
        Connection *connection = connections->open.items[i];
        if (connection->is_suspended) {
            check_suspended(connection, watched[i].revents != 0, now);
        } else if (connection->deadline > 0) {
            check_arriving(connection, watched[i].revents != 0, now);
        }
    }
    free(watched);
    connections->opened_since_sweep = 0;
}

bool connections_need_sweep(const Connections *connections) {
    return (int64_t)connections->opened_since_sweep > connections->site.options.most_connections / 8;
}

void connections_begin_stop(Connections *connections) {
    connections->is_stopping = true;
    for (size_t i = 0; i < connections->open.count; i++) {
        Connection *connection = connections->open.items[i];
        if (connection->request) {
            cancel_request(&connection->request->cancel);
        }
        resume(connection);
    }
}

bool connections_are_idle(const Connections *connections) {
    for (size_t i = 0; i < connections->open.count; i++) {
        if (connections->open.items[i]->request) {
            return false;
        }
    }
    return true;
}
