#include "http/drain.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/memory.h"

enum {
    BYTES_A_TURN = 64 * 1024
};

static void finish(Drains *drains, size_t index) {
    close(drains->items[index].socket);
    ARRAY_REMOVE(drains, index);
}

void drains_add(Drains *drains, Drain drain) {
    if (drains->count == MOST_DRAINS) {
        finish(drains, 0);
    }
    drains->items[drains->count++] = drain;
}

void drains_watch(const Drains *drains, struct pollfd *watched) {
    for (size_t i = 0; i < drains->count; i++) {
        watched[i] = (struct pollfd){.fd = drains->items[i].socket, .events = POLLIN};
    }
}

// Returns whether more may come.
static bool drop_some(Drain *drain) {
    char bytes[BYTES_A_TURN];
    ssize_t count = recv(drain->socket, bytes, sizeof bytes, MSG_DONTWAIT);
    drain->bytes_left -= MAX(count, 0);
    return count > 0 ? drain->bytes_left >= 0 : count < 0 && errno == EAGAIN;
}

void drains_run(Drains *drains, double now) {
    for (size_t i = drains->count; i-- > 0;) {
        if (!drop_some(&drains->items[i]) || now > drains->items[i].deadline) {
            finish(drains, i);
        }
    }
}

void drains_close(Drains *drains) {
    while (drains->count > 0) {
        finish(drains, drains->count - 1);
    }
}
