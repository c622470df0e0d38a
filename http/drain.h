// Reads and drops the rest of a request that was refused early. Most clients look at the reply only when they
// have sent everything, and closing on them would reset the connection and lose it (RFC 9112, section 9.6).
// For the HTTP thread alone.
#pragma once

#include <poll.h>
#include <stddef.h>
#include <stdint.h>

enum {
    MOST_DRAINS = 64
};

typedef struct Drain {
    int socket;
    int64_t bytes_left;
    double deadline;
} Drain;

// Empty when zeroed.
typedef struct Drains {
    Drain items[MOST_DRAINS];
    size_t count;
} Drains;

// Takes over the socket, and closes it when the client does, or at either bound. With too many, the oldest
// goes.
void drains_add(Drains *drains, Drain drain);
// Fills in one entry for each, to wait on.
void drains_watch(const Drains *drains, struct pollfd *watched);
// Never waits.
void drains_run(Drains *drains, double now);
void drains_close(Drains *drains);
