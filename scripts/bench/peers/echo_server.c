// A bare libmicrohttpd server that answers each request with its own body: the most round trips that any
// server on that library could make. Prints its loopback port, and runs until its input ends.
#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct Body {
    char bytes[4096];
    size_t size;
} Body;

static enum MHD_Result answer(void *context, struct MHD_Connection *connection, const char *url,
                              const char *method, const char *version, const char *upload,
                              size_t *upload_size, void **state) {
    (void)context, (void)url, (void)method, (void)version;
    Body *body = *state;
    if (!body) {
        *state = calloc(1, sizeof(Body));
        return *state ? MHD_YES : MHD_NO;
    }
    if (*upload_size > sizeof body->bytes - body->size) {
        return MHD_NO;
    }
    if (*upload_size > 0) {
        memcpy(body->bytes + body->size, upload, *upload_size);
        body->size += *upload_size;
        *upload_size = 0;
        return MHD_YES;
    }
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body->size, body->bytes, MHD_RESPMEM_MUST_COPY);
    enum MHD_Result queued = MHD_queue_response(connection, MHD_HTTP_OK, response);
    MHD_destroy_response(response);
    free(body);
    return queued;
}

int main(void) {
    struct sockaddr_in loopback = {.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct MHD_Daemon *daemon = MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, 0, NULL, NULL, answer, NULL,
                                                 MHD_OPTION_SOCK_ADDR, &loopback, MHD_OPTION_END);
    if (!daemon) {
        perror("echo_server");
        return 1;
    }
    printf("%d\n", MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_BIND_PORT)->port);
    fflush(stdout);
    while (getchar() != EOF) {
    }
    MHD_stop_daemon(daemon);
    return 0;
}
