// The world page: its viewport, timeline and console, and where its toolbar and panel go.
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"
#include "server/pages/world_panels.h"

// Hints and captions are under the picture, where they cover nothing that the scene draws.
static void write_viewport(Page *page, const WorldView *world) {
    const char *problem = text_at(world->status, "problem");
    html(page->out,
         "<div id=\"viewport\"><figure><img id=\"picture\" src=\"%s\" alt=\"The world %s\" tabindex=\"0\" "
         "draggable=\"false\"><figcaption id=\"caption\"></figcaption></figure>"
         "<figure><img id=\"other-picture\" alt=\"The compared run\" draggable=\"false\">"
         "<figcaption id=\"other-caption\"></figcaption></figure>",
         picture_url(page, world, "frame.jpg"), world->name);
    html(page->out,
         "<svg aria-hidden=\"true\"><marker id=\"tip\" viewBox=\"0 0 6 6\" refX=\"4\" refY=\"3\" "
         "markerWidth=\"4\" "
         "markerHeight=\"4\" orient=\"auto\"><path d=\"M0 0 6 3 0 6z\" stroke=\"none\"/></marker>"
         "<line id=\"arrow\" stroke-width=\"3\" stroke-linecap=\"round\" marker-end=\"url(#tip)\"/></svg>"
         "<p class=\"hint looking scripted\">Drag to orbit · Shift-drag to pan · Scroll to zoom · "
         "Click to select<span class=\"changes edits\"> · Drag a body to push it</span></p>"
         "<p class=\"hint pushing\">Let go to push · Esc cancels · Alt-drag orbits instead</p>"
         "<p class=\"hint placing\">Click where it should go · Esc cancels</p>"
         "<p class=\"hint playing\"></p>"
         "<p id=\"notice\" role=\"alert\" hidden></p><p id=\"problem\" role=\"alert\" %s>%s</p></div>",
         *problem ? "" : "hidden", problem);
}

static void write_timeline(Page *page, const WorldView *world) {
    const char *state = *world->moment ? "History" : world_state_name(world->status);
    html(page->out,
         "<div class=\"timeline\"><div class=\"row\"><span id=\"state\" class=\"badge %s\">%s</span>"
         "<label>Tick <input id=\"tick\" name=\"tick\" form=\"settings\" inputmode=\"numeric\" "
         "autocomplete=\"off\" "
         "aria-label=\"Tick\" value=\"%" PRId64 "\"></label><span id=\"clock\" class=\"muted\">Run %" PRId64
         "</span>",
         state, state, world->tick, world->run_number);
    html(page->out,
         "<span class=\"grow\"></span><span class=\"legend scripted wide-only\">"
         "<span><i class=\"command\"></i>commands</span><span><i class=\"event\"></i>events</span></span>"
         "<button id=\"now\" class=\"scripted\" title=\"End\">%s</button>"
         "<button id=\"fork\" class=\"changes\" title=\"A new world that goes on from this tick\" %s>"
         "<i class=\"icon fork\"></i><span>Fork<span class=\"wide-only\"> here</span></span></button></div>"
         "<div class=\"track scripted\"><canvas></canvas>"
         "<input id=\"scrubber\" type=\"range\" min=\"0\" aria-label=\"Timeline\"></div></div>",
         flag_at(world->status, "recorded") ? "To the end" : "Back to now",
         flag_at(world->status, "captured") ? "hidden" : "");
}

static void write_console(Page *page) {
    html(page->out,
         "<div id=\"console\" class=\"scripted\"><div id=\"transcript\" role=\"log\"></div>"
         "<form><i class=\"icon terminal\"></i><div id=\"completions\" role=\"listbox\" hidden></div>"
         "<input id=\"line\" role=\"combobox\" aria-label=\"Console\" aria-controls=\"completions\" "
         "autocomplete=\"off\" "
         "autocapitalize=\"off\" spellcheck=\"false\" placeholder=\"Type a command, or help\"></form></div>");
}

static void write_shortcuts(Page *page) {
    static const Option shortcuts[] = {
        {"Space", "Play or pause"},
        {". ,", "One tick forward or back; ten with Shift"},
        {"Home End", "The first tick; back to now"},
        {"[ ]", "Slower, faster"},
        {"Shift+R", "Reset, as a new run"},
        {"← → ↑ ↓", "Orbit; pan with Shift"},
        {"+ -", "Zoom"},
        {"0", "Back to the view's own camera"},
        {"F", "Centre on the selected body"},
        {"Delete", "Remove the selected body"},
        {"Ctrl+Z", "Undo the last edit; redo with Shift"},
        {"Esc", "Select nothing; in a field, drop what was typed"},
        {"G", "Control a player"},
        {"/", "Search the bodies"},
        {"`", "Go to the console"},
    };
    html(page->out,
         "<dialog id=\"shortcuts\" aria-label=\"Keyboard shortcuts\"><form method=\"dialog\" class=\"row\">"
         "<h2 class=\"grow\">Keyboard shortcuts</h2><button>Close</button></form><dl>");
    for (size_t i = 0; i < COUNT_OF(shortcuts); i++) {
        html(page->out, "<dt>");
        for (char *keys = arena_copy_text(http_arena(page->request), shortcuts[i].value); keys;) {
            html(page->out, "<kbd>%s</kbd> ", strsep(&keys, " "));
        }
        html(page->out, "</dt><dd>%s</dd>", shortcuts[i].label);
    }
    html(page->out, "</dl></dialog>");
}

// The last tick of the run that the page shows.
static int64_t find_last_tick(Page *page, const WorldView *world) {
    const json_t *runs = *world->run ? page_fetch(page, "%r/runs", world->api) : NULL;
    FOR_EACH_AT(run, runs, "runs") {
        if (int_at(run, "run") == world->run_number) {
            return int_at(run, "ticks");
        }
    }
    return int_at(world->status, "tick");
}

static bool find_world(Page *page, WorldView *world) {
    const char *tick = page_query(page, "tick", NULL);
    world->name = http_path_value(page->request, "world");
    world->api = page_url(page, "api/worlds/%s", world->name);
    world->status = page_fetch(page, "%r", world->api);
    world->run_number = int_at(world->status, "run");
    if (!world->status ||
        (page_query(page, "run", NULL) &&
         !http_query_int(page->request, "run", 1, INT32_MAX, &world->run_number, &page->error))) {
        return false;
    }
    bool is_own_run = world->run_number == int_at(world->status, "run");
    world->run = is_own_run ? "" : page_url(page, "run=%d&", world->run_number);
    world->moment = tick ? page_url(page, "%rtick=%s&", world->run, tick) : world->run;
    world->can_change = !*world->moment && world_takes_edits(page, world->status);
    world->tick = find_last_tick(page, world);
    return !tick || http_query_int(page->request, "tick", 0, INT64_MAX, &world->tick, &page->error);
}

// A recording opens where it was saved, unless the link names a moment. NULL if there is nowhere else to go.
static const char *bookmark_url(Page *page, const WorldView *world) {
    const json_t *bookmark = json_object_get(world->status, "bookmark");
    if (!bookmark || page_query(page, "run", NULL) || page_query(page, "tick", NULL)) {
        return NULL;
    }
    const char *run = page_text(page, "%" PRId64, int_at(bookmark, "run"));
    const char *tick =
        json_object_get(bookmark, "tick") ? page_text(page, "%" PRId64, int_at(bookmark, "tick")) : NULL;
    return page_url_with_all(page, (const char *[]){"run", run, "tick", tick, NULL}) + strlen("./");
}

static bool write_world(Page *page) {
    WorldView world;
    if (!find_world(page, &world)) {
        return false;
    }
    if (text_equal(page_query(page, "fragment", ""), "menus")) {
        return write_world_menus(page, &world);
    }
    if (page->is_fragment) {
        write_world_panel(page, &world);
        return true;
    }
    page->redirect = bookmark_url(page, &world);
    if (page->redirect) {
        return true;
    }
    page->title = world.name;
    page->fills_window = true;
    html(page->out, "<div id=\"world\" class=\"%s\" data-world=\"%s\"><h1 class=\"unseen\">%s</h1>",
         flag_at(world.status, "recorded") ? "recorded" : "", world.name, world.name);
    if (!write_world_toolbar(page, &world)) {
        return false;
    }
    write_viewport(page, &world);
    write_timeline(page, &world);
    write_console(page);
    html(page->out, "<aside id=\"panel\">");
    write_world_panel(page, &world);
    html(page->out, "</aside></div>");
    write_shortcuts(page);
    return true;
}

static bool go_to_world(Page *page) {
    const json_t *worlds = page_fetch(page, "api/worlds");
    const char *name = page_query(page, "world", first_world_name(worlds));
    page->redirect = name ? page_url(page, "worlds/%s", name) : "";
    return worlds != NULL;
}

static bool go_to_body(Page *page) {
    page->redirect =
        body_url(page, http_path_value(page->request, "world"), http_path_value(page->request, "name"));
    return true;
}

const PageDefinition first_world_page = {
    PAGE_ROUTE("/worlds", "World", "Watch, steer, edit and rewind a simulation"), .write = go_to_world};
const PageDefinition world_page = {PAGE_ROUTE("/worlds/{world}", "World", "One world, live or at any tick"),
                                   write_world, "world/main.js"};
const PageDefinition body_page = {
    PAGE_ROUTE("/worlds/{world}/bodies/{name}", "Body", "A world, with one body selected"),
    .write = go_to_body};
