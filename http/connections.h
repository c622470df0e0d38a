// Carries requests and replies over libmicrohttpd's connections. Private to this folder.
//
// All of this runs on the HTTP thread, which drives libmicrohttpd's event loop itself. So suspending and
// resuming a connection never race, whichever thread makes the reply.
#pragma once

#include <microhttpd.h>

#include "http/drain.h"
#include "http/exchange.h"
#include "http/linger.h"
#include "http/workers.h"

typedef struct Connection Connection;

typedef struct Connections {
    Site site;
    WorkPool *workers;
    ARRAY(Connection *) open;
    Drains drains;
    size_t opened_since_sweep;
    size_t body_bytes; // of all the requests in progress
    double next_warning;
    Linger linger;
    bool cannot_accept; // for want of descriptors or memory; the event loop clears it
    bool is_stopping;
} Connections;

// Takes over the listening socket.
struct MHD_Daemon *connections_start_daemon(Connections *connections, int listener);

// Carries on with a request whose reply is ready, whose stream has more to send, or whose receiver wants
// more.
void connections_wake(HttpRequest *request);
// Finds clients that have gone or that send too slowly, and sends heartbeats. libmicrohttpd does not watch a
// suspended connection, misses a close that arrives with a client's last bytes, and has a time-out that
// counts only silence.
void connections_sweep(Connections *connections);
// Whether so many have come that those which have gone again could fill the server before the next sweep.
bool connections_need_sweep(const Connections *connections);
// Cancels every request and resumes every connection: stopping with one suspended would abort.
void connections_begin_stop(Connections *connections);
bool connections_are_idle(const Connections *connections);
