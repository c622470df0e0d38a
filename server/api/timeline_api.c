// The routes that read a range of ticks: their hashes, and marks for a timeline.
#include "server/api/routes.h"
#include "server/api/tick_range.h"

enum {
    MOST_HASHES = 1000000,
    DEFAULT_MARKS = 200,
    MOST_MARKS = 10000,
};

static bool read_hashes(const TickRange *range, HashList *hashes, Error *error) {
    // Two lists that were silently cut short could compare as equal.
    if (range->was_cut_short || range->from > range->to) {
        return tick_check_reached(range->run.run, range->to + 1, range->to, error);
    }
    if (range->to - range->from >= MOST_HASHES) {
        return error_set(error, ERROR_LIMIT, "the limit is %d hashes a request: narrow `from` and `to`",
                         MOST_HASHES);
    }
    return history_hashes(range->history, range->run.run, range->from, range->to, hashes, error);
}

static void reply_with_hashes(HttpRequest *request, const TickRange *range) {
    HashList hashes = {0};
    Error error;
    if (read_hashes(range, &hashes, &error) || route_fail(request, &error)) {
        JsonReply reply;
        JsonWriter *json = json_reply_begin_range(&reply, range);
        jw_array(json, "hashes");
        for (size_t i = 0; i < hashes.count; i++) {
            jw_string(json, NULL, hash_text(hashes.items[i]).text);
        }
        jw_end(json);
        json_reply_send(&reply, request, 200);
    }
    ARRAY_FREE(&hashes);
}

typedef struct TimelineBucket {
    int64_t first_tick; // with anything in it
    int64_t batches, events[EVENT_TYPE_COUNT];
    bool is_used;
} TimelineBucket;

typedef struct TimelineBuckets {
    const Cancel *cancel;
    int64_t from, to, width;
    TimelineBucket *items;
} TimelineBuckets;

static TimelineBucket *mark_at(TimelineBuckets *marks, int64_t tick) {
    TimelineBucket *mark = &marks->items[(CLAMP(tick, marks->from, marks->to) - marks->from) / marks->width];
    mark->first_tick = mark->is_used ? MIN(mark->first_tick, tick) : tick;
    mark->is_used = true;
    return mark;
}

static bool mark_event(const Event *event, void *context) {
    TimelineBuckets *marks = context;
    mark_at(marks, event->tick)->events[event->type]++;
    return !cancel_requested(marks->cancel);
}

static bool mark_batch(int64_t tick, const char *text, void *context) {
    (void)text;
    TimelineBuckets *marks = context;
    mark_at(marks, tick)->batches++;
    return !cancel_requested(marks->cancel);
}

static void write_mark(JsonWriter *json, const TimelineBucket *mark) {
    jw_object(json, NULL);
    jw_int(json, "tick", mark->first_tick);
    jw_int(json, "commands", mark->batches);
    jw_object(json, "events");
    for (EventType type = 0; type < EVENT_TYPE_COUNT; type++) {
        if (mark->events[type] > 0) {
            jw_int(json, event_type_name(type), mark->events[type]);
        }
    }
    jw_end(json);
    jw_end(json);
}

static void reply_with_marks(HttpRequest *request, const TickRange *range) {
    int64_t count = DEFAULT_MARKS;
    Error error;
    if (!http_query_int(request, "buckets", 1, MOST_MARKS, &count, &error)) {
        http_reply_error(request, &error);
        return;
    }
    TimelineBuckets marks = {http_cancel(request), range->from, range->to,
                             MAX(0, range->to - range->from) / count + 1,
                             arena_allocate(http_arena(request), (size_t)count, sizeof(TimelineBucket))};
    if (!range_visit_commands(range, mark_batch, &marks, &error) ||
        !range_visit_events(range, mark_event, &marks, &error)) {
        http_reply_error(request, &error);
        return;
    }
    JsonReply reply;
    JsonWriter *json = json_reply_begin_range(&reply, range);
    jw_int(json, "bucket_ticks", marks.width);
    jw_array(json, "marks");
    for (int64_t i = 0; i < count; i++) {
        if (marks.items[i].is_used) {
            write_mark(json, &marks.items[i]);
        }
    }
    jw_end(json);
    json_reply_send(&reply, request, 200);
}

static void get_hashes(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_hashes);
}

static void get_marks(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_marks);
}

static const HttpParameter hash_parameters[] = {RANGE_PARAMETERS, {0}};
static const HttpParameter mark_parameters[] = {
    RANGE_PARAMETERS,
    {"buckets", HTTP_INTEGER, "Into how many equal parts, at most, to split the range (200)"},
    {0}};

const HttpRoute timeline_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/hashes"), get_hashes, "The hash of each tick", .parameters = hash_parameters},
    {HTTP_GET, WORLD_ROUTE("/marks"), get_marks, "Counts of commands and events, for a timeline",
     .parameters = mark_parameters},
    {0},
};
