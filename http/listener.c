#include "http/listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/text.h"
#include "http/server.h"

typedef union Address {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} Address;

static const char *address_text(const char *bind_address) {
    return !bind_address || text_equal(bind_address, "localhost") ? "127.0.0.1" : bind_address;
}

static bool address_parse(const char *text, int port, Address *address) {
    *address = (Address){.v6 = {.sin6_family = AF_INET6, .sin6_port = htons((uint16_t)port)}};
    if (inet_pton(AF_INET6, text, &address->v6.sin6_addr) == 1) {
        return true;
    }
    address->v4 = (struct sockaddr_in){.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    return inet_pton(AF_INET, text, &address->v4.sin_addr) == 1;
}

bool http_address_is_loopback(const char *bind_address) {
    Address address;
    if (!address_parse(address_text(bind_address), 0, &address)) {
        return false;
    }
    if (address.any.sa_family == AF_INET6) {
        return IN6_IS_ADDR_LOOPBACK(&address.v6.sin6_addr);
    }
    return ntohl(address.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET;
}

// Fills in the port that was picked.
static int open_socket(Address *address, bool listens) {
    int listener = socket(address->any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0) {
        return -1;
    }
    // Lets a restarted server have its port back at once. It does not let two servers share one.
    int yes = 1;
    setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    socklen_t size = address->any.sa_family == AF_INET6 ? sizeof address->v6 : sizeof address->v4;
    if (bind(listener, &address->any, size) != 0 || (listens && listen(listener, SOMAXCONN) != 0) ||
        getsockname(listener, &address->any, &size) != 0) {
        int cause = errno;
        close(listener);
        errno = cause;
        return -1;
    }
    return listener;
}

static int take_port(const char *bind_address, int port, bool listens, Buffer *url, Error *error) {
    const char *text = address_text(bind_address);
    Address address;
    if (port < 0 || port > UINT16_MAX) {
        error_set(error, ERROR_INVALID, "the port must be from 0 to %d, not %d", UINT16_MAX, port);
        return -1;
    }
    if (!address_parse(text, port, &address)) {
        error_set(error, ERROR_INVALID, "cannot listen on \"%s\": it is not an IP address", text);
        return -1;
    }
    int listener = open_socket(&address, listens);
    if (listener < 0 && errno == EADDRINUSE) {
        error_set(error, ERROR_CONFLICT,
                  "port %d on %s is already in use; choose another with --port (0 picks a free one)", port,
                  text);
    } else if (listener < 0) {
        error_from_errno(error, "cannot listen on %s, port %d", text, port);
    } else if (address.any.sa_family == AF_INET6) {
        buffer_printf(url, "http://[%s]:%d", text, ntohs(address.v6.sin6_port));
    } else {
        buffer_printf(url, "http://%s:%d", text, ntohs(address.v4.sin_port));
    }
    return listener;
}

int listener_open(const char *bind_address, int port, Buffer *url, Error *error) {
    return take_port(bind_address, port, true, url, error);
}

// It binds without listening, or a client that is waiting for the server would be let in and then dropped.
bool http_address_check(const char *bind_address, int port, Error *error) {
    Buffer url = {0};
    int trial = take_port(bind_address, port, false, &url, error);
    buffer_free(&url);
    if (trial < 0) {
        return false;
    }
    close(trial);
    return true;
}
