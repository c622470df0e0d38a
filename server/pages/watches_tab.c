// The world panel's numbers that the host program watches, each with its plot.
#include "base/text.h"
#include "server/pages/widgets.h"
#include "server/pages/world_panels.h"

enum {
    MOST_PLOTS = 6 // beside the one that is chosen
};

bool write_watches_tab(Page *page, const WorldView *world) {
    const json_t *state =
        *world->moment ? page_fetch(page, "%r/state?%r", world->api, world->moment) : world->status;
    json_t *watches = json_object_get(state, "watches"), *value;
    const char *chosen = page_query(page, "watch", ""), *name;
    html(page->out, "<div id=\"watches\">");
    write_number_choices(page, watches, "watch", "Plot it first");
    if (json_object_get(watches, chosen)) {
        write_plot(page, page_url(page, "watch=%s", chosen));
    }
    int plots = 0;
    json_object_foreach(watches, name, value) {
        if (!text_equal(name, chosen) && plots++ < MOST_PLOTS) {
            write_plot(page, page_url(page, "watch=%s", name));
        }
    }
    html(page->out, "</div>");
    return state != NULL;
}
