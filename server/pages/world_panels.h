// The panel beside the viewport of the world page.
#pragma once

#include "server/pages/page.h"

// The world that the page shows, and the moment.
typedef struct WorldView {
    const char *name;
    const char *api;    // such as "api/worlds/main"
    const char *moment; // the query that picks the run and tick, with a trailing "&" unless it is empty
    const char *run;    // the same for the run alone
    json_t *status;
    int64_t run_number, tick;
    bool can_change;
} WorldView;

// Writes the tabs, and the one that the query chooses.
void write_world_panel(Page *page, const WorldView *world);

// The tabs. They return false, with the page's error set, if the API refuses.
bool write_bodies_tab(Page *page, const WorldView *world);
bool write_body_tab(Page *page, const WorldView *world);

// A link that selects a body, or plain text for the world itself.
void write_body_link(Page *page, const char *name);
// A place for a script to plot one of the API's series. `query` picks the series.
void write_plot(Page *page, const char *query);
