#include "server/pages/world_panels.h"

#include <inttypes.h>

#include "base/text.h"
#include "server/pages/widgets.h"

void write_body_link(Page *page, const char *name) {
    if (!*name) {
        html(page->out, "<span class=\"muted\">the world</span>");
        return;
    }
    const char *changes[] = {"select", name, "panel", "body", "offset", page_query(page, "offset", NULL),
                             NULL};
    html(page->out, "<a href=\"%s\">%s</a>", page_url_with_all(page, changes), name);
}

void write_tick_link(Page *page, int64_t tick, const char *offset) {
    const char *number = page_text(page, "%" PRId64, tick);
    html(page->out, "<a href=\"%s\" data-seek>%s</a>",
         page_url_with_all(page, (const char *[]){"offset", offset, "tick", number, NULL}), number);
}

void write_plot(Page *page, const char *query) {
    html(page->out, "<div data-plot=\"%s\" data-keep=\"%s\"></div>", query, query);
}

typedef struct Tab {
    const char *name, *label;
    bool (*write)(Page *page, const WorldView *world);
    const char *needed_key; // if set, it is offered only to a world whose status has this
} Tab;

static const Tab tabs[] = {
    {"", "Bodies", write_bodies_tab},
    {"body", "Selected", write_body_tab},
    {"joints", "Joints", write_joints_tab},
    {"readings", "Readings", write_readings_tab, "has_readings"},
    {"events", "Events", write_events_tab},
    {"rules", "Rules", write_rules_tab},
    {"watches", "Watches", write_watches_tab, "watches"},
};

void write_world_panel(Page *page, const WorldView *world) {
    const Tab *chosen = tabs;
    for (const Tab *tab = tabs; tab < tabs + COUNT_OF(tabs); tab++) {
        chosen = text_equal(tab->name, page_query(page, "panel", "")) ? tab : chosen;
    }
    html(page->out, "<nav class=\"tabs\" aria-label=\"Panels\">");
    for (const Tab *tab = tabs; tab < tabs + COUNT_OF(tabs); tab++) {
        if (tab != chosen && tab->needed_key && !json_object_get(world->status, tab->needed_key)) {
            continue;
        }
        html(page->out, "<a href=\"%s\" aria-current=\"%s\">%s</a>",
             page_url_with(page, "panel", *tab->name ? tab->name : NULL), tab == chosen ? "true" : "false",
             tab->label);
    }
    html(page->out, "</nav><div id=\"%s-pane\" class=\"pane\">", chosen->label);
    // A body that is gone, or not there yet, is no reason to lose the whole page.
    if (!chosen->write(page, world)) {
        write_empty_state(page, "Nothing to show", page->error.message, NULL);
    }
    html(page->out, "</div>");
}

void write_number_choices(Page *page, json_t *numbers, const char *parameter, const char *link_title) {
    const char *chosen = page_query(page, parameter, ""), *name;
    json_t *value;
    html(page->out, "<table><tbody>");
    json_object_foreach(numbers, name, value) {
        bool is_chosen = text_equal(name, chosen);
        html(page->out,
             "<tr aria-current=\"%s\"><td class=\"clipped\"><a href=\"%s\" title=\"%s\">%s</a></td>"
             "<td class=\"number\">%s</td></tr>",
             is_chosen ? "true" : "false", page_url_with(page, parameter, is_chosen ? NULL : name),
             link_title, name, format_value(page, value));
    }
    html(page->out, "</tbody></table>");
}
