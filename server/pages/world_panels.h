// The parts of the world page: its toolbar, and the panel beside the viewport.
#pragma once

#include "server/pages/page.h"

// The world that the page shows, and the moment.
typedef struct WorldView {
    const char *name;
    const char *api;    // such as "api/worlds/main"
    const char *moment; // the query that picks the run and tick, with a trailing "&"; empty for now
    const char *run;    // the same for the run alone
    json_t *status;
    int64_t run_number, tick;
    bool can_change;
} WorldView;

// These two return false, with the page's error set, if the API refuses.
bool write_world_toolbar(Page *page, const WorldView *world);
// Only those of its parts that change while the page is open, each with its id.
bool write_world_menus(Page *page, const WorldView *world);
// The picture that the page's URL describes, as the API's URL for it.
const char *picture_url(Page *page, const WorldView *world, const char *colour_file);

// Writes the tabs, and the one that the query chooses.
void write_world_panel(Page *page, const WorldView *world);

// The tabs. They return false, with the page's error set, if the API refuses.
bool write_bodies_tab(Page *page, const WorldView *world);
bool write_body_tab(Page *page, const WorldView *world);
bool write_joints_tab(Page *page, const WorldView *world);
bool write_readings_tab(Page *page, const WorldView *world);
bool write_events_tab(Page *page, const WorldView *world);
bool write_rules_tab(Page *page, const WorldView *world);
bool write_watches_tab(Page *page, const WorldView *world);

// A link that selects a body, or plain text for the world itself.
void write_body_link(Page *page, const char *name);
// A link that goes to a tick of the run that is shown. `offset` is the list's afterwards, and may be NULL.
void write_tick_link(Page *page, int64_t tick, const char *offset);
// A table of named numbers. Each name is a link that sets `parameter` to it, or takes that away again.
void write_number_choices(Page *page, json_t *numbers, const char *parameter, const char *link_title);
// A place for a script to plot one of the API's series. `query` picks the series.
void write_plot(Page *page, const char *query);
