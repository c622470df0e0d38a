// The world page: its toolbar, viewport, timeline and console. With no script, the toolbar is a plain form.
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "render_offscreen/outputs/outputs.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"
#include "server/pages/world_panels.h"

typedef struct Option {
    const char *value, *label;
} Option;

static void write_option(Page *page, Option option, const char *chosen) {
    html(page->out, "<option value=\"%s\" %s>%s</option>", option.value,
         text_equal(option.value, chosen) ? "selected" : "", option.label);
}

// Opens a menu that is bound to a parameter of the page, and gives its present value.
static const char *begin_parameter_menu(Page *page, const char *name, const char *label) {
    html(page->out, "<select name=\"%s\" aria-label=\"%s\" title=\"%s\" data-param>", name, label, label);
    return page_query(page, name, "");
}

static void write_transport(Page *page, const WorldView *world) {
    static const Option speeds[] = {{"0.1", "0.1×"}, {"0.25", "0.25×"}, {"0.5", "0.5×"},  {"1", "1×"},
                                    {"2", "2×"},     {"4", "4×"},       {"0", "Flat out"}};
    html(page->out, "<div class=\"segments scripted\">");
    write_icon_button(page, "back", "", "back", "Back one tick (,)");
    write_icon_button(page, "play", "primary", "play", "Play or pause (Space)");
    write_icon_button(page, "step", "", "step", "Step one tick (.)");
    html(page->out, "</div><select id=\"speed\" class=\"scripted\" aria-label=\"Speed\" title=\"Speed\">");
    const char *speed = page_text(page, "%g", number_at(world->status, "speed"));
    bool is_listed = false;
    for (size_t i = 0; i < COUNT_OF(speeds); i++) {
        write_option(page, speeds[i], speed);
        is_listed |= text_equal(speeds[i].value, speed);
    }
    if (!is_listed) {
        write_option(page, (Option){speed, page_text(page, "%s×", speed)}, speed);
    }
    html(page->out, "</select>");
    write_icon_button(page, "reset", "changes", "reset", "Reset to tick 0, as a new run (Shift+R)");
}

static bool overlay_is_on(const Page *page, const char *overlay) {
    const char *name;
    const char *value;
    for (size_t i = 0; http_query_at(page->request, i, &name, &value); i++) {
        if (text_equal(name, "overlay") && strstr(value, overlay)) {
            return true;
        }
    }
    return false;
}

static void write_picture_controls(Page *page, const json_t *views) {
    const char *chosen = begin_parameter_menu(page, "view", "View");
    FOR_EACH_AT(view, views, "views") {
        const char *name = text_at(view, "name");
        write_option(page, (Option){view_index == 0 ? "" : name, page_text(page, "View: %s", name)}, chosen);
    }
    html(page->out, "</select>");
    chosen = begin_parameter_menu(page, "show", "What to show");
    for (Output output = 0; output < OUTPUT_COUNT; output++) {
        const OutputType *type = &output_types[output];
        write_option(page, (Option){output == OUTPUT_COLOR ? "" : type->name, type->label}, chosen);
    }
    html(page->out, "</select><details class=\"menu\"><summary class=\"button\"><i class=\"icon layers\"></i>"
                    "Overlays</summary><div>");
    FOR_EACH_AT(overlay, views, "overlays") {
        const char *name = json_string_value(overlay);
        html(page->out,
             "<label><input type=\"checkbox\" name=\"overlay\" value=\"%s\" %s>"
             "<span class=\"capitalized\">%s</span></label>",
             name, overlay_is_on(page, name) ? "checked" : "", name);
    }
    html(page->out, "</div></details>");
}

static void write_compare_controls(Page *page, const json_t *runs) {
    static const Option layouts[] = {{"", "As a ghost"}, {"1", "Side by side"}};
    const char *chosen = begin_parameter_menu(page, "ghost", "Another run to compare with");
    write_option(page, (Option){"", "Compare…"}, chosen);
    FOR_EACH_AT(run, runs, "runs") {
        const char *number = page_text(page, "%" PRId64, int_at(run, "run"));
        write_option(page, (Option){number, page_text(page, "Run %s · %s", number, text_at(run, "world"))},
                     chosen);
    }
    html(page->out, "</select>");
    chosen = begin_parameter_menu(page, "beside", "How to compare");
    write_option(page, layouts[0], chosen);
    write_option(page, layouts[1], chosen);
    html(page->out, "</select>");
}

static void write_edit_controls(Page *page) {
    static const char *const shapes[] = {"box", "sphere", "capsule", "cylinder", "cone"};
    html(page->out,
         "<details class=\"menu leftward changes\"><summary class=\"button\"><i class=\"icon plus\"></i>"
         "Place</summary><div>");
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        html(page->out,
             "<button type=\"button\" data-place=\"%s\"><span class=\"capitalized\">%s</span></button>",
             shapes[i], shapes[i]);
    }
    html(page->out,
         "</div></details><button type=\"button\" id=\"control\" class=\"changes\" aria-pressed=\"false\" "
         "title=\"Send keys, mouse and gamepad as input commands (G)\"><i class=\"icon gamepad\"></i>"
         "Control</button>");
}

// The picture that the URL describes, as the API's URL for it.
static const char *picture_url(Page *page, const WorldView *world, const char *colour_file) {
    static const char *const passed[] = {"view", "eye", "target", "up", "ortho_height", "select"};
    const char *show = page_query(page, "show", NULL);
    const char *file = show ? page_url(page, "%s.png", show) : colour_file;
    const char *url = page_url(page, "%r/%r?%rwidth=960&height=540", world->api, file, world->moment);
    for (size_t i = 0; i < COUNT_OF(passed); i++) {
        const char *value = page_query(page, passed[i], NULL);
        url = value ? page_url(page, "%r&%s=%s", url, passed[i], value) : url;
    }
    const char *separator = "&overlay=";
    const char *name;
    const char *value;
    for (size_t i = 0; http_query_at(page->request, i, &name, &value); i++) {
        if (text_equal(name, "overlay") && *value) {
            url = page_url(page, "%r%r%s", url, separator, value);
            separator = ",";
        }
    }
    return url;
}

static void write_save_menu(Page *page, const WorldView *world) {
    html(page->out,
         "<details class=\"menu leftward\"><summary class=\"button\"><i class=\"icon "
         "download\"></i>Save</summary><div>"
         "<a class=\"button\" id=\"save-snapshot\" href=\"%s\" download=\"%s.png\">Snapshot "
         "<small>PNG</small></a>"
         "<a class=\"button\" id=\"save-scene\" href=\"%s/scene?%s\" download=\"%s.json\">This tick as a "
         "scene "
         "<small>JSON</small></a><a class=\"button\" href=\"%s/recording\" download>The "
         "recording</a></div></details>",
         picture_url(page, world, "frame.png"), world->name, world->api, world->moment, world->name,
         world->api);
}

static bool write_toolbar(Page *page, const WorldView *world) {
    const json_t *worlds = page_fetch(page, "api/worlds");
    const json_t *runs = worlds ? page_fetch(page, "%r/runs", world->api) : NULL;
    const json_t *views = runs ? page_fetch(page, "%r/views", world->api) : NULL;
    if (!views) {
        return false;
    }
    html(page->out, "<div class=\"bar toolbar\">");
    write_world_chooser(page, "worlds", worlds, world->name);
    write_transport(page, world);
    html(page->out, "<hr><form id=\"settings\" action=\"%s\">", page_url(page, "worlds/%s", world->name));
    write_picture_controls(page, views);
    write_compare_controls(page, runs);
    html(page->out, "<noscript><button>Show</button></noscript></form><div class=\"edits\">");
    write_edit_controls(page);
    write_save_menu(page, world);
    write_icon_button(page, "help", "quiet scripted wide-only", "help", "Keyboard shortcuts (?)");
    html(page->out, "</div></div>");
    return true;
}

static void write_viewport(Page *page, const WorldView *world) {
    html(page->out,
         "<div id=\"viewport\"><figure><img id=\"picture\" src=\"%s\" alt=\"The world %s\" tabindex=\"0\" "
         "draggable=\"false\"><figcaption id=\"caption\"></figcaption></figure>"
         "<figure><img id=\"other-picture\" alt=\"The compared run\"><figcaption "
         "id=\"other-caption\"></figcaption></figure>"
         "<svg aria-hidden=\"true\"><marker id=\"tip\" viewBox=\"0 0 6 6\" refX=\"4\" refY=\"3\" "
         "markerWidth=\"4\" "
         "markerHeight=\"4\" orient=\"auto\"><path d=\"M0 0 6 3 0 6z\" stroke=\"none\"/></marker>"
         "<line id=\"arrow\" stroke-width=\"3\" stroke-linecap=\"round\" marker-end=\"url(#tip)\"/></svg>"
         "<p class=\"hint looking scripted\">Drag to orbit · Shift-drag to pan · Scroll to zoom · "
         "Click to select<span %s> · Drag a body to push it</span></p>"
         "<p class=\"hint pushing\">Let go to push · Esc cancels · Alt-drag orbits instead</p>"
         "<p class=\"hint placing\">Click where it should go · Esc cancels</p>"
         "<p class=\"hint playing\">WASD moves · Q and R turn · Space jumps · E grabs · Esc stops</p>"
         "<p id=\"notice\" role=\"alert\" hidden></p><p id=\"problem\" role=\"alert\" %s>%s</p></div>",
         picture_url(page, world, "frame.jpg"), world->name,
         flag_at(world->status, "recorded") ? "hidden" : "class=changes",
         *text_at(world->status, "problem") ? "" : "hidden", text_at(world->status, "problem"));
}

static void write_timeline(Page *page, const WorldView *world) {
    const char *state = *world->moment ? "History" : world_state_name(world->status);
    html(page->out,
         "<div class=\"timeline\"><div class=\"row\"><span id=\"state\" class=\"badge %s\">%s</span>"
         "<label>Tick <input id=\"tick\" name=\"tick\" form=\"settings\" type=\"number\" min=\"0\" "
         "value=\"%" PRId64 "\"></label><span id=\"clock\" class=\"muted\">Run %" PRId64 "</span>"
         "<span class=\"grow\"></span><span class=\"legend scripted wide-only\"><span><i "
         "class=\"command\"></i>commands</span>"
         "<span><i class=\"event\"></i>events</span></span>"
         "<button id=\"now\" class=\"scripted\" title=\"End\">Back to now</button>"
         "<button id=\"fork\" class=\"changes\" title=\"A new world that goes on from this tick\">"
         "<i class=\"icon fork\"></i><span>Fork<span class=\"wide-only\"> here</span></span></button></div>"
         "<div class=\"track scripted\"><canvas></canvas>"
         "<input id=\"scrubber\" type=\"range\" min=\"0\" aria-label=\"Timeline\"></div></div>",
         state, state, world->tick, world->run_number);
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
        {"Esc", "Select nothing"},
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
    const char *run = page_query(page, "run", NULL);
    const char *tick = page_query(page, "tick", NULL);
    world->name = http_path_value(page->request, "world");
    world->api = page_url(page, "api/worlds/%s", world->name);
    world->run = run ? page_url(page, "run=%s&", run) : "";
    world->moment = tick ? page_url(page, "%rtick=%s&", world->run, tick) : world->run;
    world->status = page_fetch(page, "%r", world->api);
    world->can_change =
        !*world->moment && !flag_at(world->status, "recorded") && !http_is_read_only(page->request);
    world->run_number = int_at(world->status, "run");
    if (!world->status ||
        (run && !http_query_int(page->request, "run", 1, INT32_MAX, &world->run_number, &page->error))) {
        return false;
    }
    world->tick = find_last_tick(page, world);
    return !tick || http_query_int(page->request, "tick", 0, INT64_MAX, &world->tick, &page->error);
}

static bool write_world(Page *page) {
    WorldView world;
    if (!find_world(page, &world)) {
        return false;
    }
    if (page->is_fragment) {
        write_world_panel(page, &world);
        return true;
    }
    page->title = world.name;
    page->fills_window = true;
    html(page->out, "<div id=\"world\" data-world=\"%s\"><h1 class=\"unseen\">%s</h1>", world.name,
         world.name);
    if (!write_toolbar(page, &world)) {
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
