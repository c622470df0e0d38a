// The world page's toolbar. With no script, it is a plain form.
#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "render_offscreen/outputs/outputs.h"
#include "server/pages/widgets.h"
#include "server/pages/world_panels.h"

// What the menus list, which changes while the page is open.
typedef struct Choices {
    const json_t *worlds, *runs, *views;
} Choices;

static bool fetch_choices(Page *page, const WorldView *world, Choices *choices) {
    choices->worlds = page_fetch(page, "api/worlds");
    choices->runs = choices->worlds ? page_fetch(page, "%r/runs", world->api) : NULL;
    choices->views = choices->runs ? page_fetch(page, "%r/views?%r", world->api, world->moment) : NULL;
    return choices->views != NULL;
}

// Opens a menu that is bound to a parameter of the page, and gives its present value.
static const char *begin_parameter_menu(Page *page, const char *name, const char *label, bool is_shown) {
    html(page->out, "<select id=\"%s-menu\" name=\"%s\" aria-label=\"%s\" title=\"%s\" data-param %s>", name,
         name, label, label, is_shown ? "" : "hidden");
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
    write_icon_button(page, "reset", "changes edits", "reset", "Reset to tick 0, as a new run (Shift+R)");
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

static void write_view_menu(Page *page, const json_t *views) {
    const char *chosen = begin_parameter_menu(page, "view", "View", true);
    FOR_EACH_AT(view, views, "views") {
        const char *name = text_at(view, "name");
        write_option(page, (Option){view_index == 0 ? "" : name, page_text(page, "View: %s", name)}, chosen);
    }
    html(page->out,
         "<option id=\"free-camera\" value=\"free camera\" disabled hidden>Free camera</option></select>");
}

static void write_picture_controls(Page *page, const json_t *views) {
    const char *chosen = begin_parameter_menu(page, "show", "What to show", true);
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

static void write_run_options(Page *page, const json_t *runs, int64_t left_out, const char *chosen) {
    for (size_t i = count_at(runs, "runs"); i-- > 0;) {
        const json_t *run = json_array_get(json_object_get(runs, "runs"), i);
        const char *number = page_text(page, "%" PRId64, int_at(run, "run"));
        if (int_at(run, "run") != left_out) {
            write_option(page,
                         (Option){number, page_text(page, "Run %s · %s", number, text_at(run, "world"))},
                         chosen);
        }
    }
    html(page->out, "</select>");
}

static void write_run_menus(Page *page, const WorldView *world, const json_t *runs) {
    static const Option layouts[] = {{"", "As a ghost"}, {"1", "Side by side"}};
    bool has_others = count_at(runs, "runs") > 1;
    begin_parameter_menu(page, "run", "The run to show", has_others);
    write_run_options(page, runs, 0, page_text(page, "%" PRId64, world->run_number));
    const char *ghost = begin_parameter_menu(page, "ghost", "Another run to compare with", has_others);
    write_option(page, (Option){"", *ghost ? "Stop comparing" : "Compare…"}, ghost);
    write_run_options(page, runs, world->run_number, ghost);
    const char *chosen = begin_parameter_menu(page, "beside", "How to compare", *ghost != '\0');
    write_option(page, layouts[0], chosen);
    write_option(page, layouts[1], chosen);
    html(page->out, "</select>");
}

static void write_edit_controls(Page *page) {
    static const char *const shapes[] = {"box", "sphere", "capsule", "cylinder", "cone"};
    html(page->out, "<div class=\"segments changes edits\">");
    write_icon_button(page, "undo", "", "undo", "Undo the last edit (Ctrl+Z)");
    write_icon_button(page, "redo", "", "redo", "Redo it (Ctrl+Shift+Z)");
    html(page->out, "</div>");
    html(
        page->out,
        "<details class=\"menu leftward changes edits\"><summary class=\"button\"><i class=\"icon plus\"></i>"
        "Place</summary><div>");
    for (size_t i = 0; i < COUNT_OF(shapes); i++) {
        html(page->out,
             "<button type=\"button\" data-place=\"%s\"><span class=\"capitalized\">%s</span></button>",
             shapes[i], shapes[i]);
    }
    html(page->out,
         "</div></details><button type=\"button\" id=\"control\" class=\"changes edits\" "
         "aria-pressed=\"false\" "
         "title=\"Send keys, mouse and gamepad as input commands (G)\"><i class=\"icon gamepad\"></i>"
         "Control</button>");
}

// The picture that the URL describes, as the API's URL for it.
const char *picture_url(Page *page, const WorldView *world, const char *colour_file) {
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

// saving.js knows what each asks the server for.
static void write_products(Page *page, const WorldView *world) {
    static const struct {
        const char *id, *ending, *label, *format;
    } products[] = {
        {"cutout", "-cutout.png", "Without sky or ground", "PNG"},
        {"sheet", "-sheet.png", "Contact sheet up to here", "PNG"},
        {"video", ".mp4", "The last 30 seconds", "MP4"},
        {"gif", ".gif", "The last 30 seconds", "GIF"},
        {"turntable", "-turntable.mp4", "Turntable", "MP4"},
        {"glb", ".glb", "Animation up to here", "glTF"},
    };
    for (size_t i = 0; i < COUNT_OF(products); i++) {
        html(page->out,
             "<button type=\"button\" id=\"save-%s\" class=\"scripted\" data-download=\"%s%s\">%s "
             "<small>%s</small></button>",
             products[i].id, world->name, products[i].ending, products[i].label, products[i].format);
    }
}

static void write_save_menu(Page *page, const WorldView *world) {
    html(page->out, "<details class=\"menu leftward\"><summary class=\"button\"><i class=\"icon "
                    "download\"></i>Save</summary><div>");
    html(page->out,
         "<a class=\"button\" id=\"save-snapshot\" href=\"%s\" download=\"%s.png\">Snapshot "
         "<small>PNG</small></a>",
         picture_url(page, world, "frame.png"), world->name);
    write_products(page, world);
    html(page->out,
         "<a class=\"button\" id=\"save-scene\" href=\"%s/scene?%sembed=1\" download=\"%s.json\">This tick "
         "as a scene <small>JSON</small></a>",
         world->api, world->moment, world->name);
    html(page->out,
         "<a class=\"button\" id=\"save-recording\" href=\"%s/recording?%s\" download>The recording</a>",
         world->api, world->moment);
    html(page->out, "<button type=\"button\" id=\"copy-link\" class=\"scripted\">Copy a link to this "
                    "moment</button></div></details>");
}

// Tells the viewport's script whether the scene writes on its pictures.
static void write_hud_mark(Page *page, const json_t *views) {
    html(page->out, "<data id=\"has-hud\" value=\"%s\" hidden></data>", flag_at(views, "hud") ? "yes" : "");
}

bool write_world_menus(Page *page, const WorldView *world) {
    Choices choices;
    if (!fetch_choices(page, world, &choices)) {
        return false;
    }
    write_world_chooser(page, "worlds", choices.worlds, world->name);
    write_view_menu(page, choices.views);
    write_run_menus(page, world, choices.runs);
    write_hud_mark(page, choices.views);
    return true;
}

bool write_world_toolbar(Page *page, const WorldView *world) {
    Choices choices;
    if (!fetch_choices(page, world, &choices)) {
        return false;
    }
    html(page->out, "<div class=\"bar toolbar\">");
    write_world_chooser(page, "worlds", choices.worlds, world->name);
    write_transport(page, world);
    html(page->out, "<hr><form id=\"settings\" action=\"%s\">", page_url(page, "worlds/%s", world->name));
    write_view_menu(page, choices.views);
    write_picture_controls(page, choices.views);
    write_run_menus(page, world, choices.runs);
    write_hud_mark(page, choices.views);
    html(page->out, "<noscript><button>Show</button></noscript></form><div class=\"tools\">");
    write_edit_controls(page);
    write_save_menu(page, world);
    write_icon_button(page, "help", "quiet scripted wide-only", "help", "Keyboard shortcuts (?)");
    html(page->out, "</div></div>");
    return true;
}
