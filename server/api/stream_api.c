// Server-sent events: a world's state or its status, each time it changes.
#include <pthread.h>

#include "base/clock.h"
#include "http/stream.h"
#include "server/api/route_support.h"
#include "server/api/routes.h"
#include "server/host/status_document.h"

static const char *const observe_choices[] = {"state", "none", NULL};

typedef struct Feed {
    RefCount references;
    HostedWorld *world;
    bool is_status_only;
    int64_t interval; // nanoseconds between messages while the world runs

    pthread_mutex_t lock;
    HttpStream *stream; // NULL once it has closed
    uint64_t sent_version;
    int64_t seen_tick, due;
} Feed;

static void feed_release(Feed *feed) {
    if (refcount_release(&feed->references)) {
        hosted_world_release(feed->world);
        pthread_mutex_destroy(&feed->lock);
        free(feed);
    }
}

// A NULL `text` ends the stream.
static void feed_send(Feed *feed, const SharedBytes *text, uint64_t version) {
    pthread_mutex_lock(&feed->lock);
    if (feed->stream && !text) {
        http_stream_end(feed->stream);
    } else if (feed->stream && version > feed->sent_version) {
        feed->sent_version = version;
        http_stream_send_event(feed->stream, NULL, text);
    }
    pthread_mutex_unlock(&feed->lock);
}

static void send_state(const StateDocument *document, const Error *error, void *feed) {
    // A client reconnects when its stream ends, which is better than one that silently lags.
    feed_send(feed, error ? NULL : document->text, error ? 0 : document->version);
    feed_release(feed);
}

static void send_status(Feed *feed, const WorldStatus *status, const Snapshot *snapshot) {
    JsonReply message;
    status_document_write(json_reply_begin(&message), feed->world, status, snapshot);
    jw_end(&message.json);
    const SharedBytes *text = message.json.has_given_up ? NULL : shared_bytes_take(&message.text);
    feed_send(feed, text, status->version);
    shared_bytes_release(text);
}

// Only a new tick of a running world is ever passed over, since another is sure to follow it.
static bool is_wanted(Feed *feed, const WorldStatus *status) {
    int64_t now = clock_nanoseconds(), slack = feed->interval / 2;
    pthread_mutex_lock(&feed->lock);
    bool wanted = !status->running || status->tick <= feed->seen_tick || now + slack >= feed->due;
    feed->seen_tick = status->tick;
    if (wanted) {
        feed->due = CLAMP(feed->due, now - slack, now + slack) + feed->interval;
    }
    pthread_mutex_unlock(&feed->lock);
    return wanted;
}

static void on_change(const WorldStatus *status, const Snapshot *snapshot, void *context) {
    Feed *feed = context;
    if (status->closed) {
        feed_send(feed, NULL, 0);
    } else if (!is_wanted(feed, status)) {
        return;
    } else if (feed->is_status_only) {
        send_status(feed, status, snapshot);
    } else {
        refcount_retain(&feed->references);
        hosted_world_state_document(feed->world, false, send_state, feed);
    }
}

static void on_closed(HttpStream *stream, void *context) {
    (void)stream;
    Feed *feed = context;
    hosted_world_unsubscribe(feed->world, feed);
    pthread_mutex_lock(&feed->lock);
    feed->stream = NULL;
    pthread_mutex_unlock(&feed->lock);
    feed_release(feed);
}

static void get_stream(HttpRequest *request, void *app) {
    HostedWorld *world = route_world(request, app);
    if (!world) {
        return;
    }
    int observed = 0;
    double rate = 60;
    Error error;
    if (!http_query_choice(request, "observe", observe_choices, &observed, &error) ||
        !http_query_double(request, "rate", 0.01, 1000, &rate, &error)) {
        http_reply_error(request, &error);
        return;
    }
    Feed *feed = NEW(Feed);
    feed->world = hosted_world_retain(world);
    feed->is_status_only = text_equal(observe_choices[observed], "none");
    feed->interval = (int64_t)(1e9 / rate);
    pthread_mutex_init(&feed->lock, NULL);
    feed->stream = http_reply_stream(request, HTTP_STREAM_EVENTS, on_closed, feed);
    hosted_world_subscribe(feed->world, on_change, feed);

    WorldStatus status;
    const Snapshot *snapshot = hosted_world_latest(feed->world, &status);
    on_change(&status, snapshot, feed);
    snapshot_release(snapshot);
}

static const HttpParameter stream_parameters[] = {
    {"observe", HTTP_STRING, "`state` (the default) sends state documents; `none` sends the world's status"},
    {"rate", HTTP_NUMBER, "The most messages a second while the world runs (60)"},
    {0},
};

const HttpRoute stream_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/stream"), get_stream, "The world each time it changes, as server-sent events",
     .parameters = stream_parameters, .content_type = "text/event-stream"},
    {0},
};
