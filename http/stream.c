#include "http/stream.h"

#include <microhttpd.h>
#include <pthread.h>
#include <string.h>

#include "base/metrics.h"
#include "base/text.h"
#include "http/exchange.h"
#include "http/reply.h"
#include "http/stream_reader.h"

#define BOUNDARY "orrery-frame"

// Sent as `head`, `data` and `tail`. Zeroed, it is no message.
typedef struct Message {
    const char *name; // a later message of this name replaces it while it waits
    char *head;
    const SharedBytes *data; // may be NULL
    const char *tail;
} Message;

struct HttpStream {
    HttpRequest *request; // owns the stream
    HttpStreamKind kind;
    HttpStreamClosed *closed;
    void *context;

    // Only the HTTP thread uses these.
    Message current;
    size_t sent;

    pthread_mutex_t lock;
    ARRAY(Message) waiting;
    bool is_ending, reader_sleeps;
};

static Metric open_streams = {.name = "orrery_http_streams", .help = "Open streams", .kind = METRIC_GAUGE};
static Metric dropped_messages = {.name = "orrery_http_stream_drops_total",
                                  .help = "Stream messages that a later one replaced before they were sent"};

static void message_free(Message *message) {
    free(message->head);
    shared_bytes_release(message->data);
    *message = (Message){0};
}

static void wake_reader_and_unlock(HttpStream *stream) {
    bool was_asleep = stream->reader_sleeps;
    stream->reader_sleeps = false;
    pthread_mutex_unlock(&stream->lock);
    if (was_asleep && !mailbox_post(stream->request->site.mailbox, request_retain(stream->request))) {
        request_release(stream->request);
    }
}

static void enqueue(HttpStream *stream, Message message) {
    pthread_mutex_lock(&stream->lock);
    size_t slot = 0;
    while (slot < stream->waiting.count && !text_equal(stream->waiting.items[slot].name, message.name)) {
        slot++;
    }
    if (slot < stream->waiting.count) {
        message_free(&stream->waiting.items[slot]);
        stream->waiting.items[slot] = message;
        metric_add(&dropped_messages, 1);
    } else {
        ARRAY_PUSH(&stream->waiting, message);
    }
    wake_reader_and_unlock(stream);
}

HttpStream *http_reply_stream(HttpRequest *request, HttpStreamKind kind, HttpStreamClosed *closed,
                              void *context) {
    ASSERT(!request->entry->route->blocking && !request->is_internal);
    HttpStream *stream = NEW(HttpStream);
    *stream = (HttpStream){.request = request, .kind = kind, .closed = closed, .context = context};
    pthread_mutex_init(&stream->lock, NULL);
    metric_add(&open_streams, 1);

    bool is_events = kind == HTTP_STREAM_EVENTS;
    stream->current.head = text_copy(is_events ? "retry: 1000\n\n" : "--" BOUNDARY "\r\n");
    stream->current.tail = "";
    http_add_header(request, "Content-Type", "%s",
                    is_events ? "text/event-stream" : "multipart/x-mixed-replace; boundary=" BOUNDARY);
    // Without this, nginx holds messages back until its buffer is full.
    http_add_header(request, "X-Accel-Buffering", "no");
    request->reply.status = MHD_HTTP_OK;
    request->reply.stream = stream;
    request_finish(request);
    return stream;
}

void http_stream_send_event(HttpStream *stream, const char *name, const SharedBytes *data) {
    char *head = name ? text_format("event: %s\ndata: ", name) : text_copy("data: ");
    enqueue(stream, (Message){name ? name : "message", head, shared_bytes_retain(data), "\n\n"});
}

void http_stream_send_part(HttpStream *stream, const char *headers, const SharedBytes *data) {
    char *head = text_format("%sContent-Length: %zu\r\n\r\n", headers, data->size);
    // The boundary follows at once, because a browser shows a part only when it has seen its end.
    enqueue(stream, (Message){"part", head, shared_bytes_retain(data), "\r\n--" BOUNDARY "\r\n"});
}

void stream_send_heartbeat(HttpStream *stream) {
    if (stream->kind == HTTP_STREAM_EVENTS) {
        enqueue(stream, (Message){":", text_copy(":"), NULL, "\n\n"});
    }
}

bool http_stream_is_behind(HttpStream *stream) {
    pthread_mutex_lock(&stream->lock);
    bool is_behind = stream->waiting.count > 0;
    pthread_mutex_unlock(&stream->lock);
    return is_behind;
}

void http_stream_end(HttpStream *stream) {
    pthread_mutex_lock(&stream->lock);
    stream->is_ending = true;
    wake_reader_and_unlock(stream);
}

// Returns whether the stream goes on. `current` stays empty if nothing waits.
static bool take_next_message(HttpStream *stream) {
    pthread_mutex_lock(&stream->lock);
    bool goes_on = stream->waiting.count > 0 || !stream->is_ending;
    if (stream->waiting.count > 0) {
        stream->current = stream->waiting.items[0];
        stream->sent = 0;
        ARRAY_REMOVE(&stream->waiting, 0);
    } else {
        stream->reader_sleeps = true;
    }
    pthread_mutex_unlock(&stream->lock);
    return goes_on;
}

// Copies from the message, starting `skipped` bytes in. Returns less than `capacity` only at its end.
static size_t message_copy(const Message *message, size_t skipped, char *out, size_t capacity) {
    const struct {
        const char *bytes;
        size_t size;
    } pieces[] = {
        {message->head, strlen(message->head)},
        {message->data ? message->data->data : "", message->data ? message->data->size : 0},
        {message->tail, strlen(message->tail)},
    };
    size_t copied = 0;
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        size_t start = MIN(skipped, pieces[i].size);
        size_t count = MIN(pieces[i].size - start, capacity - copied);
        memcpy(out + copied, pieces[i].bytes + start, count);
        copied += count;
        skipped -= start;
    }
    return copied;
}

ssize_t stream_read(HttpStream *stream, char *out, size_t capacity) {
    for (;;) {
        if (!stream->current.head && !take_next_message(stream)) {
            return STREAM_ENDED;
        }
        if (!stream->current.head) {
            return 0;
        }
        size_t copied = message_copy(&stream->current, stream->sent, out, capacity);
        if (copied > 0) {
            stream->sent += copied;
            return (ssize_t)copied;
        }
        message_free(&stream->current);
    }
}

void stream_report_closed(HttpStream *stream) {
    metric_add(&open_streams, -1);
    stream->closed(stream, stream->context);
}

void stream_destroy(HttpStream *stream) {
    message_free(&stream->current);
    for (size_t i = 0; i < stream->waiting.count; i++) {
        message_free(&stream->waiting.items[i]);
    }
    ARRAY_FREE(&stream->waiting);
    pthread_mutex_destroy(&stream->lock);
    free(stream);
}
