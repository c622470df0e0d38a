// The world panel's list of events, to filter, search and page.
#include "base/text.h"
#include "server/pages/widgets.h"
#include "server/pages/world_panels.h"
#include "sim/world/event.h"

enum {
    EVENTS_A_PAGE = 100
};

static bool is_oldest_first(const Page *page) {
    return text_equal(page_query(page, "order", ""), "asc");
}

static void write_filters(Page *page) {
    html(page->out,
         "<div class=\"bar\"><input id=\"find\" class=\"grow\" type=\"search\" name=\"find\" "
         "form=\"settings\" value=\"%s\" "
         "placeholder=\"Search events\" aria-label=\"Search events\" autocomplete=\"off\">"
         "<select name=\"type\" form=\"settings\" aria-label=\"Type of event\">",
         page_query(page, "find", ""));
    const char *chosen = page_query(page, "type", "");
    write_option(page, (Option){"", "Any type"}, chosen);
    for (EventType type = 0; type < EVENT_TYPE_COUNT; type++) {
        write_option(page, (Option){event_type_name(type), event_type_name(type)}, chosen);
    }
    html(page->out, "</select><div class=\"segments\">");
    write_choice(page, "order", NULL, "Latest");
    write_choice(page, "order", "asc", "First");
    html(page->out, "</div></div>");
}

static void write_event(Page *page, const WorldView *world, const json_t *event) {
    int64_t tick = int_at(event, "tick");
    html(page->out, "<tr class=\"%s\"><td class=\"number\">", tick > world->tick ? "to-come" : "");
    write_tick_link(page, tick, is_oldest_first(page) ? page_query(page, "offset", NULL) : NULL);
    html(page->out, "</td><td><span class=\"badge %s\">%s</span></td><td class=\"clipped\" title=\"%s\">",
         text_equal(text_at(event, "type"), "refused") ? "error" : "", text_at(event, "type"),
         text_at(event, "detail"));
    // These name a joint, an op or a signal, which cannot be selected.
    bool names_bodies =
        !text_is_one_of(text_at(event, "type"), (const char *const[]){"break", "refused", "signal", NULL});
    if (names_bodies) {
        write_body_link(page, text_at(event, "a"));
    } else {
        html(page->out, "%s", text_at(event, "a"));
    }
    if (*text_at(event, "b")) {
        html(page->out, " · ");
        write_body_link(page, text_at(event, "b"));
    }
    const char *detail =
        json_has(event, "speed")
            ? page_text(page, "%.3g m/s, %.3g N·s", number_at(event, "speed"), number_at(event, "impulse"))
            : text_at(event, "detail");
    html(page->out, " <span class=\"muted\">%s</span></td></tr>", detail);
}

// The latest are those up to the tick that is shown. The first are the whole run's. One more than a page is
// asked for, which tells whether there is a next.
static const json_t *fetch_events(Page *page, const WorldView *world, Paging paging) {
    const char *type = page_query(page, "type", NULL);
    const char *order = is_oldest_first(page) ? "" : page_url(page, "&order=desc&to=%d", world->tick);
    return page_fetch(page, "%r/events?%rsearch=%s&offset=%d&limit=%d%r%r", world->api, world->run,
                      page_query(page, "find", ""), paging.offset, paging.limit + 1, order,
                      type ? page_url(page, "&type=%s", type) : "");
}

static void write_events(Page *page, const WorldView *world, const json_t *list) {
    html(page->out, "<table id=\"events\"><thead><tr><th "
                    "class=\"number\">Tick</th><th>Event</th><th>Who</th></tr></thead><tbody>");
    for (size_t i = 0; i < MIN(count_at(list, "events"), EVENTS_A_PAGE); i++) {
        write_event(page, world, json_array_get(json_object_get(list, "events"), i));
    }
    html(page->out, "</tbody></table>");
}

bool write_events_tab(Page *page, const WorldView *world) {
    write_filters(page);
    Paging paging;
    const json_t *list = paging_read(page, EVENTS_A_PAGE, &paging) ? fetch_events(page, world, paging) : NULL;
    if (!list) {
        return false;
    }
    html(page->out, "<div class=\"scroller\">");
    if (count_at(list, "events") > 0) {
        write_events(page, world, list);
    } else if (page_query(page, "find", NULL) || page_query(page, "type", NULL)) {
        write_empty_state(page, "No event matches", "Try a shorter part of a name, or any type.", NULL);
    } else {
        write_empty_state(
            page, "Nothing has happened yet",
            "Touches, sensors, sleep and broken joints show up here. Play, or pick a mark on the timeline.",
            NULL);
    }
    html(page->out, "</div>");
    write_open_pager(page, paging, (int64_t)count_at(list, "events"));
    return true;
}
