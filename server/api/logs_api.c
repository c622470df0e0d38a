// The routes that read a run's events and its command log, a page at a time.
#include <string.h>

#include "server/api/routes.h"
#include "server/api/tick_range.h"
#include "sim/formats/documents.h"
#include "sim/formats/event_json.h"

enum {
    MOST_ENTRIES = 100000,
    MOST_PAGE_BYTES = 32 << 20,
    MOST_WINDOW_TICKS = 1024,
};

// A page of a log. It ends only between ticks, so that the next request can go on from `next`.
typedef struct LogPage {
    JsonReply reply;
    const Cancel *cancel;
    int64_t limit, count, last_tick;
    int64_t to_skip;
    int64_t next; // or 0
} LogPage;

static bool page_begin(LogPage *page, HttpRequest *request, const TickRange *range, const char *key) {
    Error error;
    page->cancel = http_cancel(request);
    page->limit = MOST_ENTRIES;
    if (!http_query_int(request, "limit", 1, MOST_ENTRIES, &page->limit, &error) ||
        !http_query_int(request, "offset", 0, INT64_MAX, &page->to_skip, &error)) {
        return route_fail(request, &error);
    }
    jw_array(json_reply_begin_range(&page->reply, range), key);
    return true;
}

static bool page_admits(LogPage *page, int64_t tick) {
    if (page->to_skip > 0) {
        page->to_skip--;
        return false;
    }
    bool is_full = page->count >= page->limit || page->reply.text.size >= MOST_PAGE_BYTES;
    if (is_full && tick != page->last_tick) {
        page->next = tick;
        return false;
    }
    page->count++;
    page->last_tick = tick;
    return true;
}

static bool page_wants_more(const LogPage *page) {
    return page->next == 0 && !cancel_requested(page->cancel);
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

typedef struct KeptEvent {
    int64_t tick;
    size_t start, size; // of its JSON, in `texts`
} KeptEvent;

typedef struct EventPage {
    LogPage page;
    NameFilter names;
    const char *search; // or NULL
    bool has_type;
    EventType type;

    // One window's worth, for a page that goes backwards.
    ARRAY(KeptEvent) kept;
    Buffer texts;
} EventPage;

static bool is_found_in(const char *text, const char *search) {
    return text && (strcasestr(text, search) || text_matches(text, search));
}

static bool is_wanted(const EventPage *events, const Event *event) {
    const char *search = events->search;
    return (!events->has_type || event->type == events->type) &&
           (name_filter_keeps(&events->names, event->a) || name_filter_keeps(&events->names, event->b)) &&
           (!search || is_found_in(event->a, search) || is_found_in(event->b, search) ||
            is_found_in(event->detail, search));
}

static bool write_event(const Event *event, void *context) {
    EventPage *events = context;
    if (is_wanted(events, event) && page_admits(&events->page, event->tick)) {
        event_write(&events->page.reply.json, event);
    }
    return page_wants_more(&events->page);
}

static bool keep_event(const Event *event, void *context) {
    EventPage *events = context;
    if (is_wanted(events, event)) {
        size_t start = events->texts.size;
        event_write(&(JsonWriter){.out = &events->texts}, event);
        ARRAY_PUSH(&events->kept, (KeptEvent){event->tick, start, events->texts.size - start});
    }
    return page_wants_more(&events->page);
}

// History is read forwards, so this takes it in windows from the end, which grow while the page is not full.
static bool write_newest_first(EventPage *events, const TickRange *range, Error *error) {
    TickRange window = *range;
    bool is_sound = true;
    for (int64_t ticks = 1; is_sound && window.to >= range->from && page_wants_more(&events->page);
         ticks = MIN(4 * ticks, MOST_WINDOW_TICKS)) {
        window.from = MAX(range->from, window.to - ticks + 1);
        events->kept.count = events->texts.size = 0;
        is_sound = range_visit_events(&window, keep_event, events, error);
        for (size_t i = events->kept.count; i-- > 0 && page_wants_more(&events->page);) {
            KeptEvent kept = events->kept.items[i];
            if (page_admits(&events->page, kept.tick)) {
                jw_raw(&events->page.reply.json, NULL, events->texts.data + kept.start, kept.size);
            }
        }
        window.to = window.from - 1;
    }
    ARRAY_FREE(&events->kept);
    buffer_free(&events->texts);
    return is_sound;
}

static void reply_with_events(HttpRequest *request, const TickRange *range) {
    static const char *const orders[] = {"asc", "desc", NULL};
    const char *pattern = http_query(request, "only"), *type = http_query(request, "type");
    EventPage events = {.names = {&pattern, pattern ? 1 : 0},
                        .search = http_query(request, "search"),
                        .has_type = type != NULL};
    if (type && !event_type_parse(type, &events.type)) {
        http_reply_problem(request, 400, "type: there is no type of event named \"%s\"", type);
        return;
    }
    Error error;
    int is_descending = 0;
    if ((http_query_choice(request, "order", orders, &is_descending, &error) ||
         route_fail(request, &error)) &&
        page_begin(&events.page, request, range, "events")) {
        bool is_written = is_descending ? write_newest_first(&events, range, &error)
                                        : range_visit_events(range, write_event, &events, &error);
        page_send(&events.page, request, is_written ? NULL : &error);
    }
}

typedef struct CommandPage {
    LogPage page;
    const char *op; // or NULL
} CommandPage;

static bool has_op(const json_t *commands, const char *op) {
    for (size_t i = 0; i < json_array_size(commands); i++) {
        if (text_equal(json_member_text(json_array_get(commands, i), "op"), op)) {
            return true;
        }
    }
    return false;
}

static bool write_batch(int64_t tick, const char *text, void *context) {
    CommandPage *batches = context;
    if (batches->op && !strstr(text, batches->op)) {
        return page_wants_more(&batches->page);
    }
    // A recording from someone else may hold any text here, so it is parsed rather than pasted.
    json_t *commands = json_parse_stored(text, strlen(text), NULL);
    if ((!batches->op || has_op(commands, batches->op)) && page_admits(&batches->page, tick)) {
        JsonWriter *json = &batches->page.reply.json;
        jw_object(json, NULL);
        jw_int(json, "tick", tick);
        jw_tree(json, "commands", commands);
        jw_end(json);
    }
    json_decref(commands);
    return page_wants_more(&batches->page);
}

static void reply_with_commands(HttpRequest *request, const TickRange *range) {
    CommandPage batches = {.op = http_query(request, "op")};
    Error error;
    if (page_begin(&batches.page, request, range, "batches")) {
        page_send(&batches.page, request,
                  range_visit_commands(range, write_batch, &batches, &error) ? NULL : &error);
    }
}

static void get_events(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_events);
}

static void get_commands(HttpRequest *request, void *app) {
    route_range(request, app, reply_with_commands);
}

// clang-format off
#define PAGE_PARAMETERS \
    {"limit", HTTP_INTEGER, "End with the tick that reaches this many (100000); `next` then says where to go on"}, \
    {"offset", HTTP_INTEGER, "Skip this many first"}
// clang-format on

static const HttpParameter event_parameters[] = {
    RANGE_PARAMETERS,
    PAGE_PARAMETERS,
    {"type", HTTP_STRING, "Only events of this type, such as `touch`"},
    {"only", HTTP_STRING, "Only events whose `a` or `b` has this name, in which * and ? are wild"},
    {"search", HTTP_STRING,
     "Only events with this as a part of `a`, `b` or `detail`, or as a pattern for one"},
    {"order", HTTP_STRING, "asc (the default), or desc for the newest first, where `next` is the next `to`"},
    {0},
};
static const HttpParameter command_parameters[] = {
    RANGE_PARAMETERS,
    PAGE_PARAMETERS,
    {"op", HTTP_STRING, "Only batches that have a command of this op"},
    {0}};

const HttpRoute log_routes[] = {
    {HTTP_GET, WORLD_ROUTE("/events"), get_events, "What happened, in order", .parameters = event_parameters},
    {HTTP_GET, WORLD_ROUTE("/commands"), get_commands, "The external commands, as they were recorded",
     .parameters = command_parameters},
    {0},
};
