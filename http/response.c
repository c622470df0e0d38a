#include "http/response.h"

#include <strings.h>

#include "base/metrics.h"
#include "http/reply.h"

#define PAGE_POLICY                                                                                          \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob: data:; connect-src "      \
    "'self'; "                                                                                               \
    "base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
// Whatever is not one of our pages may hold users' bytes, so nothing in it may run.
#define DATA_POLICY                                                                                          \
    "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'; sandbox allow-downloads"

#define REQUEST_METRIC(class)                                                                                \
    {                                                                                                        \
        .name = "orrery_http_requests_total", .help = "HTTP requests answered",                              \
        .labels = "status=\"" class "\""                                                                     \
    }

enum {
    STREAM_BLOCK_SIZE = 32 * 1024
};

static Metric requests_by_class[] = {REQUEST_METRIC("2xx"), REQUEST_METRIC("3xx"), REQUEST_METRIC("4xx"),
                                     REQUEST_METRIC("5xx")};

static struct MHD_Response *create_response(Reply *reply, MHD_ContentReaderCallback read_stream,
                                            void *context) {
    if (reply->stream) {
        return MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK_SIZE, read_stream, context,
                                                 NULL);
    }
    if (reply->bytes) {
        return MHD_create_response_from_buffer(reply->bytes->size, reply->bytes->data,
                                               MHD_RESPMEM_PERSISTENT);
    }
    if (reply->file.size == 0) {
        return MHD_create_response_from_buffer(0, NULL, MHD_RESPMEM_PERSISTENT);
    }
    struct MHD_Response *response =
        MHD_create_response_from_fd_at_offset64(reply->file.size, reply->file.descriptor, reply->file.offset);
    reply->file.is_open = response == NULL;
    return response;
}

static enum MHD_Result queue_guarded(struct MHD_Connection *connection, int status,
                                     struct MHD_Response *response) {
    const char *type = MHD_get_response_header(response, "Content-Type");
    bool is_page = type && strcasecmp(type, HTTP_HTML) == 0;
    MHD_add_response_header(response, "Content-Security-Policy", is_page ? PAGE_POLICY : DATA_POLICY);
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (is_page) {
        MHD_add_response_header(response, "Referrer-Policy", "same-origin");
    }
    if (!MHD_get_response_header(response, "Cache-Control")) {
        MHD_add_response_header(response, "Cache-Control", "no-store");
    }
    metric_add(&requests_by_class[CLAMP(status / 100, 2, 5) - 2], 1);
    enum MHD_Result result = MHD_queue_response(connection, (unsigned)status, response);
    MHD_destroy_response(response);
    return result;
}

enum MHD_Result response_queue(struct MHD_Connection *connection, Reply *reply, bool is_head,
                               MHD_ContentReaderCallback read_stream, void *context) {
    struct MHD_Response *response = create_response(reply, read_stream, context);
    if (!response) {
        return MHD_NO;
    }
    if (is_head && reply->stream) {
        // libmicrohttpd would send the last chunk of the body that it leaves out. HTTP/1.0 has no chunks.
        MHD_set_response_options(response, MHD_RF_HTTP_VERSION_1_0_ONLY, MHD_RO_END);
    }
    for (size_t i = 0; i < reply->headers.count; i++) {
        MHD_add_response_header(response, reply->headers.items[i].name, reply->headers.items[i].value);
    }
    return queue_guarded(connection, reply->status, response);
}

enum MHD_Result response_queue_refusal(struct MHD_Connection *connection, int status, const char *detail) {
    Buffer body = {0};
    reply_write_problem(status, detail, &body);
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body.size, body.data, MHD_RESPMEM_MUST_COPY);
    buffer_free(&body);
    if (!response) {
        return MHD_NO;
    }
    MHD_add_response_header(response, "Content-Type", HTTP_PROBLEM);
    MHD_add_response_header(response, "Connection", "close");
    MHD_add_response_header(response, "Retry-After", "1");
    return queue_guarded(connection, status, response);
}
