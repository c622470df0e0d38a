// The routes that read a range of ticks: hashes, events, the command log, and marks for a timeline.
#include <string.h>

#include "server/api/routes.h"
#include "server/api/tick_range.h"
#include "sim/formats/documents.h"
#include "sim/formats/event_json.h"

enum {
    MOST_HASHES = 1000000,
    MOST_ENTRIES = 100000,
    MOST_PAGE_BYTES = 32 << 20,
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

// A page of a log. It ends only between ticks, so that `next` can be the next request's `from`.
typedef struct LogPage {
    JsonReply reply;
    const Cancel *cancel;
    int64_t limit, count, last_tick;
    int64_t next; // or 0
    NameFilter names;
    bool has_type;
    EventType type;
} LogPage;

static bool page_begin(LogPage *page, HttpRequest *request, const TickRange *range, const char *key) {
    Error error;
    page->cancel = http_cancel(request);
    page->limit = MOST_ENTRIES;
    if (!http_query_int(request, "limit", 1, MOST_ENTRIES, &page->limit, &error)) {
        return route_fail(request, &error);
    }
    jw_array(json_reply_begin_range(&page->reply, range), key);
    return true;
}

static bool page_admits(LogPage *page, int64_t tick) {
    bool is_full = page->count >= page->limit || page->reply.text.size >= MOST_PAGE_BYTES;
    if (is_full && tick != page->last_tick) {
        page->next = tick;
        return false;
    }
    page->count++;
    page->last_tick = tick;
    return true;
}

static void page_send(LogPage *page, HttpRequest *request, const Error *failure) {
    if (failure) {
        json_reply_fail(&page->reply, request, failure);
        return;
    }
    jw_end(&page->reply.json);
    if (page->next) {
        jw_int(&page->reply.json, "next", page->next);
    }
    json_reply_send(&page->reply, request, 200);
}

static bool write_event(const Event *event, void *context) {
    LogPage *page = context;
    bool is_named = name_filter_keeps(&page->names, event->a) || name_filter_keeps(&page->names, event->b);
    if (is_named && (!page->has_type || event->type == page->type)) {
        if (!page_admits(page, event->tick)) {
            return false;
        }
        event_write(&page->reply.json, event);
    }
    return !cancel_requested(page->cancel);
}

static bool visit_events(const TickRange *range, EventVisit *visit, void *context, Error *error) {
    return range->from > range->to ||
           history_events(range->history, range->run.run, range->from, range->to, visit, context, error);
}

static bool visit_commands(const TickRange *range, CommandsVisit *visit, void *context, Error *error) {
    return range->from > range->to ||
           history_commands(range->history, range->run.run, range->from, range->to, visit, context, error);
}

static void reply_with_events(HttpRequest *request, const TickRange *range) {
    const char *pattern = http_query(request, "only"), *type = http_query(request, "type");
    LogPage page = {.names = {&pattern, pattern ? 1 : 0}, .has_type = type != NULL};
    if (type && !event_type_parse(type, &page.type)) {
        http_reply_problem(request, 400, "type: there is no type of event named \"%s\"", type);
        return;
    }
    Error error;
    if (page_begin(&page, request, range, "events")) {
        page_send(&page, request, visit_events(range, write_event, &page, &error) ? NULL : &error);
    }
}

static bool write_batch(int64_t tick, const char *text, void *context) {
    LogPage *page = context;
    if (!page_admits(page, tick)) {
        return false;
    }
    JsonWriter *json = &page->reply.json;
    // A recording from someone else may hold any text here, so it is parsed rather than pasted.
    json_t *commands = json_parse_stored(text, strlen(text), NULL);
    jw_object(json, NULL);
    jw_int(json, "tick", tick);
    jw_tree(json, "commands", commands);
    jw_end(json);
    json_decref(commands);
    return !cancel_requested(page->cancel);
}

static void reply_with_commands(HttpRequest *request, const TickRange *range) {
    LogPage page = {0};
    Error error;
    if (page_begin(&page, request, range, "batches")) {
        page_send(&page, request, visit_commands(range, write_batch, &page, &error) ? NULL : &error);
    }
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
    if (!visit_commands(range, mark_batch, &marks, &error) ||
        !visit_events(range, mark_event, &marks, &error)) {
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

static void get_events(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_events);
}

static void get_commands(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_commands);
}

static void get_marks(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_marks);
}

// clang-format off
#define LIMIT_PARAMETER \
    {"limit", HTTP_INTEGER, "End with the tick that reaches this many (100000); `next` then says where to go on"}
// clang-format on

static const HttpParameter hash_parameters[] = {RANGE_PARAMETERS, {0}};
static const HttpParameter event_parameters[] = {
    RANGE_PARAMETERS,
    LIMIT_PARAMETER,
    {"type", HTTP_STRING, "Only events of this type, such as `touch`"},
    {"only", HTTP_STRING, "Only events whose `a` or `b` has this name, in which * and ? are wild"},
    {0},
};
static const HttpParameter command_parameters[] = {RANGE_PARAMETERS, LIMIT_PARAMETER, {0}};
static const HttpParameter mark_parameters[] = {
    RANGE_PARAMETERS,
    {"buckets", HTTP_INTEGER, "Into how many equal parts, at most, to split the range (200)"},
    {0}};

const HttpRoute timeline_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/hashes"), get_hashes, "The hash of each tick", .parameters = hash_parameters},
    {HTTP_GET, WORLD_ROUTE("/events"), get_events, "What happened, in order", .parameters = event_parameters},
    {HTTP_GET, WORLD_ROUTE("/commands"), get_commands, "The external commands, as they were recorded",
     .parameters = command_parameters},
    {HTTP_GET, WORLD_ROUTE("/marks"), get_marks, "Counts of commands and events, for a timeline",
     .parameters = mark_parameters},
    {0},
};
