#include "server/pages/world_panels.h"

#include <inttypes.h>
#include <math.h>

#include "base/hash.h"
#include "base/text.h"
#include "server/pages/widgets.h"

enum {
    JOINTS_A_PAGE = 30,
    EVENTS_TO_SHOW = 100,
    EVENT_WINDOW_TICKS = 3600,
    MOTOR_SPEED_REACH = 10
};

void write_body_link(Page *page, const char *name) {
    if (!*name) {
        html(page->out, "<span class=\"muted\">the world</span>");
        return;
    }
    const char *changes[] = {"select", name, "panel", "body", "offset", page_query(page, "offset", NULL),
                             NULL};
    html(page->out, "<a href=\"%s\">%s</a>", page_url_with_all(page, changes), name);
}

void write_plot(Page *page, const char *query) {
    html(page->out, "<div data-plot=\"%s\" data-keep=\"%s\"></div>", query, query);
}

static bool slides(const json_t *joint) {
    return text_equal(text_at(joint, "type"), "slider") || text_equal(text_at(joint, "type"), "prismatic");
}

static const char *motor_mode(const json_t *joint) {
    return text_at(json_object_get(joint, "motor"), "mode");
}

// It sets a speed if the motor holds one already, and else a position.
static void write_motor_slider(Page *page, const json_t *joint) {
    const char *name = text_at(joint, "name");
    const json_t *limits = json_object_get(joint, "limits");
    const char *mode = text_equal(motor_mode(joint), "velocity") ? "velocity" : "position";
    bool is_driven = text_equal(motor_mode(joint), mode);
    double target =
        is_driven ? number_at(json_object_get(joint, "motor"), "target") : number_at(joint, "position");
    double reach = text_equal(mode, "velocity") ? MOTOR_SPEED_REACH : slides(joint) ? 1 : M_PI;
    double high = MAX(reach, fabs(target));
    double low = -high;
    if (json_is_array(limits) && text_equal(mode, "position")) {
        low = json_number_value(json_array_get(limits, 0));
        high = json_number_value(json_array_get(limits, 1));
    }
    html(page->out,
         "<input class=\"changes\" type=\"range\" name=\"%s\" data-motor=\"%s\" min=\"%.7g\" max=\"%.7g\" "
         "step=\"any\" "
         "value=\"%.7g\" aria-label=\"Motor %s of %s\">",
         mode, name, low, high, target, mode, name);
}

static bool takes_motor(const json_t *joint) {
    static const char *const types[] = {"hinge", "slider", "revolute", "continuous", "prismatic"};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        if (text_equal(text_at(joint, "type"), types[i])) {
            return true;
        }
    }
    return false;
}

static void write_joint(Page *page, const WorldView *world, const json_t *joint) {
    const char *name = text_at(joint, "name");
    bool is_plotted = text_equal(page_query(page, "joint", ""), name);
    html(page->out,
         "<section class=\"joint\"><div class=\"row\"><h2 class=\"clipped\"><a href=\"%s\" title=\"Plot "
         "it\">%s</a></h2>"
         "<span class=\"badge\">%s</span><span class=\"grow number\">%.3f <small>at "
         "%.2f/s</small></span></div>",
         page_url_with(page, "joint", is_plotted ? NULL : name), name,
         flag_at(joint, "broken") ? "broken" : text_at(joint, "type"),
         rounded(number_at(joint, "position"), 1000), rounded(number_at(joint, "velocity"), 100));
    if (world->can_change && takes_motor(joint) && !flag_at(joint, "broken")) {
        write_motor_slider(page, joint);
    }
    html(page->out, "<div class=\"row\"><small class=\"grow clipped\">");
    write_body_link(page, text_at(joint, "a"));
    html(page->out, " → ");
    write_body_link(page, text_at(joint, "b"));
    html(page->out, "</small>");
    if (!text_equal(motor_mode(joint), "off")) {
        html(page->out,
             "<small>effort %s</small><button class=\"changes\" data-motor-off=\"%s\" %s>Motor off</button>",
             format_number(page, number_at(joint, "effort")), name, world->can_change ? "" : "disabled");
    }
    html(page->out, "</div>");
    if (is_plotted) {
        write_plot(page, page_url(page, "joint=%s&field=position", name));
    }
    html(page->out, "</section>");
}

static bool write_joints_tab(Page *page, const WorldView *world) {
    Paging paging;
    if (!paging_read(page, JOINTS_A_PAGE, &paging)) {
        return false;
    }
    const json_t *list = page_fetch(page, "%r/joints?%r", world->api, world->moment);
    if (!list) {
        return false;
    }
    html(page->out, "<div class=\"scroller\">");
    if (count_at(list, "joints") == 0) {
        write_empty_state(page, "No joints",
                          "Add joints or a robot to the scene, and drive their motors here.",
                          "\"robots\": [{\"name\": \"arm\", \"file\": \"arm.urdf\"}]");
    }
    FOR_EACH_AT(joint, list, "joints") {
        if (paging_shows(paging, joint_index)) {
            write_joint(page, world, joint);
        }
    }
    html(page->out, "</div>");
    write_pager(page, paging, (int64_t)count_at(list, "joints"));
    return true;
}

static void write_event(Page *page, const json_t *event) {
    const char *tick = page_text(page, "%" PRId64, int_at(event, "tick"));
    html(page->out,
         "<tr><td class=\"number\"><a href=\"%s\" data-seek>%s</a></td><td><span class=\"badge "
         "%s\">%s</span></td>"
         "<td class=\"clipped\">",
         page_url_with(page, "tick", tick), tick,
         text_equal(text_at(event, "type"), "refused") ? "error" : "", text_at(event, "type"));
    const char *separator = "";
    for (const char *const *key = (const char *const[]){"a", "b", NULL}; *key; key++) {
        if (*text_at(event, *key)) {
            html(page->out, "%s", separator);
            write_body_link(page, text_at(event, *key));
            separator = " · ";
        }
    }
    html(page->out, " <span class=\"muted\">%s</span></td></tr>", text_at(event, "detail"));
}

// Counts first, so that a busy world's events are read only as far back as will be shown.
static const json_t *fetch_latest_events(Page *page, const WorldView *world) {
    int64_t from = MAX(0, world->tick - EVENT_WINDOW_TICKS);
    const json_t *counts =
        page_fetch(page, "%r/marks?%rfrom=%d&to=%d", world->api, world->run, from, world->tick);
    if (!counts) {
        return NULL;
    }
    int64_t total = 0;
    for (size_t i = count_at(counts, "marks"); i-- > 0 && total < EVENTS_TO_SHOW;) {
        const json_t *mark = json_array_get(json_object_get(counts, "marks"), i);
        const char *type;
        json_t *count;
        json_object_foreach(json_object_get(mark, "events"), type, count) {
            total += json_integer_value(count);
        }
        from = int_at(mark, "tick");
    }
    return page_fetch(page, "%r/events?%rfrom=%d&to=%d", world->api, world->run, from, world->tick);
}

static bool write_events_tab(Page *page, const WorldView *world) {
    const json_t *list = fetch_latest_events(page, world);
    if (!list) {
        return false;
    }
    if (count_at(list, "events") == 0) {
        write_empty_state(
            page, "Nothing has happened lately",
            "Touches, sensors, sleep and broken joints show up here. Play, or pick a mark on the timeline.",
            NULL);
        return true;
    }
    html(page->out,
         "<div class=\"scroller\"><table><thead><tr><th class=\"number\">Tick</th><th>Event</th><th>Who</th>"
         "</tr></thead><tbody>");
    size_t count = count_at(list, "events");
    for (size_t age = 1; age <= MIN(count, EVENTS_TO_SHOW); age++) {
        write_event(page, json_array_get(json_object_get(list, "events"), count - age));
    }
    html(page->out, "</tbody></table></div>");
    return true;
}

static void write_variables(Page *page, json_t *variables) {
    const char *plotted = page_query(page, "variable", "");
    html(page->out, "<div id=\"variables\" %s><table><tbody>",
         json_object_size(variables) > 0 ? "" : "hidden");
    const char *name;
    json_t *value;
    json_object_foreach(variables, name, value) {
        bool is_plotted = text_equal(name, plotted);
        html(page->out,
             "<tr aria-current=\"%s\"><td class=\"clipped\"><a href=\"%s\" title=\"Plot it\">%s</a></td>"
             "<td class=\"number\">%s</td></tr>",
             is_plotted ? "true" : "false", page_url_with(page, "variable", is_plotted ? NULL : name), name,
             format_value(page, value));
    }
    html(page->out, "</tbody></table>");
    if (json_object_get(variables, plotted)) {
        write_plot(page, page_url(page, "variable=%s", plotted));
    }
    html(page->out, "</div>");
}

static bool write_rules_tab(Page *page, const WorldView *world) {
    const json_t *rules = page_fetch(page, "%r/rules?%r", world->api, world->moment);
    // The status has the variables as they are now, and is far smaller than a state.
    const json_t *state =
        rules && *world->moment ? page_fetch(page, "%r/state?%r", world->api, world->moment) : world->status;
    if (!rules || !state) {
        return false;
    }
    const char *source = text_at(rules, "source");
    write_variables(page, json_object_get(state, "variables"));
    // What is being typed stays until the world's own rules change.
    html(page->out,
         "<div id=\"rules\" class=\"pane\" data-keep=\"%s\"><div class=\"bar\"><h2>Rules</h2><small "
         "class=\"grow\" "
         "id=\"verdict\" role=\"status\">%s</small>",
         hash_text(hash_string(world->can_change, source)).text,
         *source ? "" : "Try: every 1s: impulse crate 0 0 5");
    if (world->can_change) {
        html(page->out, "<button id=\"apply\" class=\"primary changes\" title=\"Ctrl+Enter\">Apply</button>");
    }
    html(page->out, "</div>");
    write_editor(page, "The world's rules", source, world->can_change);
    html(page->out, "</div>");
    return true;
}

typedef struct Tab {
    const char *name, *label;
    bool (*write)(Page *page, const WorldView *world);
} Tab;

static const Tab tabs[] = {
    {"", "Bodies", write_bodies_tab},       {"body", "Selected", write_body_tab},
    {"joints", "Joints", write_joints_tab}, {"events", "Events", write_events_tab},
    {"rules", "Rules", write_rules_tab},
};

void write_world_panel(Page *page, const WorldView *world) {
    const Tab *chosen = tabs;
    for (const Tab *tab = tabs; tab < tabs + COUNT_OF(tabs); tab++) {
        chosen = text_equal(tab->name, page_query(page, "panel", "")) ? tab : chosen;
    }
    html(page->out, "<nav class=\"tabs\" aria-label=\"Panels\">");
    for (const Tab *tab = tabs; tab < tabs + COUNT_OF(tabs); tab++) {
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
