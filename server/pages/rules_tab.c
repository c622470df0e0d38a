// The world panel's variables and rules, and what those rules were refused.
#include "base/text.h"
#include "server/pages/widgets.h"
#include "server/pages/world_panels.h"

enum {
    REFUSAL_WINDOW_TICKS = 3600,
    REFUSALS_TO_READ = 200,
    REFUSALS_TO_SHOW = 5
};

static void write_variables(Page *page, json_t *variables) {
    const char *plotted = page_query(page, "variable", "");
    html(page->out, "<div id=\"variables\" %s>", json_object_size(variables) > 0 ? "" : "hidden");
    write_number_choices(page, variables, "variable", "Plot it");
    if (json_object_get(variables, plotted)) {
        write_plot(page, page_url(page, "variable=%s", plotted));
    }
    html(page->out, "</div>");
}

// Refusals from before the rules last changed would name the lines of another text.
static const json_t *fetch_refusals(Page *page, const WorldView *world) {
    int64_t from = MAX(0, world->tick - REFUSAL_WINDOW_TICKS);
    const json_t *changes = page_fetch(page, "%r/commands?%rop=set_rules&from=%d&to=%d", world->api,
                                       world->run, from, world->tick);
    bool shows_edits = !page_query(page, "tick", NULL);
    FOR_EACH_AT(batch, changes, "batches") {
        from = shows_edits || int_at(batch, "tick") < world->tick ? int_at(batch, "tick") + 1 : from;
    }
    return from > world->tick
               ? NULL
               : page_fetch(page, "%r/events?%rtype=refused&order=desc&from=%d&to=%d&limit=%d", world->api,
                            world->run, from, world->tick, (int64_t)REFUSALS_TO_READ);
}

// The warnings, and then each reason for a refusal once, with the latest tick that it was given at.
static void write_problems(Page *page, const json_t *rules, const json_t *list) {
    TextList reasons = {0};
    html(page->out, "<ul id=\"refusals\" class=\"problems\">");
    FOR_EACH_AT(warning, rules, "warnings") {
        html(page->out, "<li><p>%s</p></li>", json_string_value(warning));
    }
    FOR_EACH_AT(event, list, "events") {
        size_t count = reasons.count;
        text_list_add_once(&reasons, "%s", text_at(event, "detail"));
        if (reasons.count > count && count < REFUSALS_TO_SHOW) {
            html(page->out, "<li><p>Refused at tick ");
            write_tick_link(page, int_at(event, "tick"), NULL);
            html(page->out, ": %s</p></li>", text_at(event, "detail"));
        }
    }
    html(page->out, "</ul>");
    text_list_free(&reasons);
}

bool write_rules_tab(Page *page, const WorldView *world) {
    const json_t *rules = page_fetch(page, "%r/rules?%r", world->api, world->moment);
    // The status has the variables as they are now, and is far smaller than a state.
    const json_t *state =
        rules && *world->moment ? page_fetch(page, "%r/state?%r", world->api, world->moment) : world->status;
    if (!rules || !state) {
        return false;
    }
    bool is_editable = world_takes_edits(page, world->status);
    write_variables(page, json_object_get(state, "variables"));
    html(page->out, "<div id=\"rules\" class=\"pane\" data-example=\"every 1s: impulse crate 0 0 5\"><div "
                    "class=\"bar\"><h2>Rules</h2>");
    if (is_editable) {
        write_editor_buttons(page, world->status, "rules");
    }
    html(page->out, "</div>");
    write_editor(page, "The world's rules", text_at(rules, "source"), is_editable);
    write_problems(page, rules, fetch_refusals(page, world));
    html(page->out, "</div>");
    return true;
}
