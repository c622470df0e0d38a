#include "http/server.h"

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include "base/clock.h"
#include "base/limits.h"
#include "base/thread.h"
#include "http/connections.h"
#include "http/listener.h"

#define SWEEP_SECONDS 0.25
// How long replies that are on their way get to leave when the server stops.
#define FAREWELL_SECONDS 0.5

enum {
    DEFAULT_IDLE_SECONDS = 60
};

struct HttpServer {
    Connections connections;
    struct MHD_Daemon *daemon;
    Buffer url;
    pthread_t thread;
    int listener; // the daemon's to close
};

// Waits for the network, for the mailbox unless that is -1, or for `longest` seconds unless that is negative.
// Returns whether there is mail.
static bool wait_for_work(HttpServer *server, int mailbox, double longest) {
    int milliseconds = longest < 0 ? -1 : (int)(longest * 1000) + 1;
    MHD_UNSIGNED_LONG_LONG wanted;
    if (MHD_get_timeout(server->daemon, &wanted) == MHD_YES && wanted < (unsigned)milliseconds) {
        milliseconds = (int)wanted;
    }
    const Drains *drains = &server->connections.drains;
    struct pollfd watched[2 + MOST_DRAINS] = {
        {.fd = MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd, .events = POLLIN},
        {.fd = mailbox, .events = POLLIN},
    };
    drains_watch(drains, &watched[2]);
    return poll(watched, 2 + drains->count, milliseconds) > 0 && watched[1].revents != 0;
}

// In place of waiting. Returns whether there is mail.
static bool linger(HttpServer *server) {
    double start = clock_seconds();
    sched_yield();
    linger_note_yield(&server->connections.linger, start, clock_seconds());
    return mailbox_needs_attention(server->connections.site.mailbox);
}

// With no connection open, libmicrohttpd goes on listening for a client that it cannot accept, so the network
// would never let the thread wait.
static void rest_if_starved(HttpServer *server, int mailbox) {
    if (server->connections.cannot_accept && server->connections.open.count == 0) {
        poll(&(struct pollfd){.fd = mailbox, .events = POLLIN}, 1, (int)(SWEEP_SECONDS * 1000));
    }
    server->connections.cannot_accept = false;
}

// Returns false once the server is asked to stop.
static bool deliver_mail(HttpServer *server, RequestList *mail) {
    bool is_open = mailbox_collect(server->connections.site.mailbox, mail);
    for (size_t i = 0; i < mail->count; i++) {
        HttpRequest *request = mail->items[i];
        if (request->is_internal) {
            workers_dispatch(request, server->connections.workers);
        } else {
            if (request->continuation) {
                request_continue_here(request);
            }
            connections_wake(request);
            request_release(request);
        }
    }
    mail->count = 0;
    return is_open;
}

// Out of descriptors or connections, libmicrohttpd stops listening, and starts again only in the run after
// one has closed. If they all closed at once, nothing else would ever bring that run about.
static void run_daemon(HttpServer *server) {
    size_t were_open;
    do {
        were_open = server->connections.open.count;
        MHD_run(server->daemon);
    } while (were_open > 0 && server->connections.open.count == 0);
}

static void serve_until_stopped(HttpServer *server) {
    int mailbox = mailbox_descriptor(server->connections.site.mailbox);
    RequestList mail = {0};
    double next_sweep = 0;
    for (;;) {
        double now = clock_seconds();
        if (now >= next_sweep || connections_need_sweep(&server->connections)) {
            connections_sweep(&server->connections);
            next_sweep = now + SWEEP_SECONDS;
        }
        drains_run(&server->connections.drains, now);
        bool has_clients = server->connections.open.count + server->connections.drains.count > 0;
        double longest = has_clients ? next_sweep - now : -1;
        bool lingers = linger_is_due(&server->connections.linger, now);
        bool has_mail = lingers ? linger(server) : wait_for_work(server, mailbox, longest);
        if (has_mail && !deliver_mail(server, &mail)) {
            break;
        }
        run_daemon(server);
        rest_if_starved(server, mailbox);
    }
    ARRAY_FREE(&mail);
}

static void *run_http_thread(void *context) {
    HttpServer *server = context;
    serve_until_stopped(server);

    connections_begin_stop(&server->connections);
    double deadline = clock_seconds() + FAREWELL_SECONDS;
    MHD_run(server->daemon);
    while (!connections_are_idle(&server->connections) && clock_seconds() < deadline) {
        drains_close(&server->connections.drains);
        wait_for_work(server, -1, FAREWELL_SECONDS / 10);
        MHD_run(server->daemon);
    }
    // Closing the socket would leave it listening in any child of fork().
    shutdown(server->listener, SHUT_RDWR);
    MHD_stop_daemon(server->daemon);
    drains_close(&server->connections.drains);
    return NULL;
}

void http_raise_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

static void server_free(HttpServer *server) {
    work_pool_destroy(server->connections.workers);
    mailbox_release(server->connections.site.mailbox);
    ARRAY_FREE(&server->connections.open);
    buffer_free(&server->url);
    free(server);
}

static bool begin_serving(HttpServer *server, const HttpOptions *options, Error *error) {
    int listener = listener_open(options->bind, options->port, &server->url, error);
    if (listener < 0) {
        return false;
    }
    server->listener = listener;
    server->daemon = connections_start_daemon(&server->connections, listener);
    if (!server->daemon) {
        return error_set(error, ERROR_SYSTEM, "cannot start the HTTP server");
    }
    if (thread_start(&server->thread, "http", run_http_thread, server) != 0) {
        MHD_stop_daemon(server->daemon);
        return error_set(error, ERROR_SYSTEM, "cannot start the HTTP thread");
    }
    return true;
}

HttpServer *http_server_start(const HttpOptions *options, const HttpRouter *router, Error *error) {
    if (options->token && !http_token_check(options->token, error)) {
        return NULL;
    }
    if (!options->token && !http_address_is_loopback(options->bind)) {
        error_set(error, ERROR_INVALID, "listening on %s needs a token", options->bind);
        return NULL;
    }
    Site site = {.options = *options, .router = router, .mailbox = mailbox_create(error)};
    if (!site.mailbox) {
        return NULL;
    }
    site.id = text_from_double(clock_unix_seconds());
    if (site.options.idle_seconds == 0) {
        site.options.idle_seconds = DEFAULT_IDLE_SECONDS;
    }
    if (site.options.most_request_bytes == 0) {
        site.options.most_request_bytes = default_limits.request_bytes;
    }
    if (site.options.most_connections == 0) {
        site.options.most_connections = default_limits.connections;
    }
    HttpServer *server = NEW(HttpServer);
    server->connections =
        (Connections){.site = site, .workers = workers_start((int)site.options.most_connections)};
    if (!begin_serving(server, options, error)) {
        server_free(server);
        return NULL;
    }
    return server;
}

const char *http_server_url(const HttpServer *server) {
    return buffer_text(&server->url);
}

void http_server_stop(HttpServer *server) {
    mailbox_close(server->connections.site.mailbox);
    pthread_join(server->thread, NULL);
    server_free(server);
}
