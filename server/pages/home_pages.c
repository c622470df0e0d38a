// The home page, which lists the worlds and every other page, and the page of runs and recordings.
#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"

enum {
    RECORDINGS_A_ROOT = 50
};

static const char *describe_world(Page *page, const json_t *world) {
    const char *source =
        *text_at(world, "title") ? text_at(world, "title") : path_file_name(text_at(world, "file"));
    return page_text(page, "%s%s%s · run %" PRId64 " · tick %s", source, *source ? " · " : "",
                     format_counted(page, int_at(world, "body_count"), "body"), int_at(world, "run"),
                     format_count(page, int_at(world, "tick")));
}

static void write_world_tile(Page *page, const json_t *world) {
    const char *name = text_at(world, "name");
    const char *state = world_state_name(world);
    html(page->out,
         "<article class=\"card tile\"><a href=\"%s\"><span class=\"picture\"><img src=\"%s\" alt=\"\" "
         "loading=\"lazy\"></span>"
         "<h2><span class=\"badge %s\">%s</span>%s</h2></a><p>%s</p>",
         page_url(page, "worlds/%s", name),
         page_url(page, "api/worlds/%s/frame.jpg?width=960&height=540", name), state, state, name,
         describe_world(page, world));
    html(page->out,
         "<button class=\"square danger remove changes\" data-remove=\"%s\" title=\"Remove this world\" "
         "aria-label=\"Remove %s\"><i class=\"icon trash\"></i></button></article>",
         name, name);
}

static void write_directory(Page *page) {
    const HttpRouter *router = http_router(page->request);
    html(page->out, "<h2>Pages</h2><div class=\"directory\">");
    for (size_t i = 0; i < router->count; i++) {
        const HttpRoute *route = router->items[i].route;
        if (page_is_listed(route)) {
            html(page->out, "<a class=\"card\" href=\"%s\"><b>%s</b>%s</a>", route->pattern + 1,
                 route->page_title, route->summary);
        }
    }
    html(page->out, "</div>");
}

static bool write_home(Page *page) {
    const json_t *worlds = page_fetch(page, "api/worlds");
    if (!worlds) {
        return false;
    }
    heading_begin(page);
    html(page->out,
         "<a class=\"button changes\" href=\"files\"><i class=\"icon folder\"></i>Open a file</a>");
    heading_end(page);
    if (count_at(worlds, "worlds") == 0) {
        write_empty_state(page, "No worlds", "Open a scene, a model or a recording from the Files page.",
                          NULL);
    }
    html(page->out, "<div id=\"worlds\" class=\"gallery large\">");
    FOR_EACH_AT(world, worlds, "worlds") {
        write_world_tile(page, world);
    }
    html(page->out, "</div>");
    write_directory(page);
    return true;
}

static void write_run(Page *page, const json_t *run, const char *any_world) {
    const char *world = text_at(run, "world");
    int64_t number = int_at(run, "run");
    html(page->out,
         "<tr><td>%" PRId64 "</td><td class=\"wrap\">%s</td><td class=\"muted\">%s</td>"
         "<td class=\"number\">%s</td><td class=\"actions\">",
         number, world,
         int_at(run, "parent") ? page_text(page, "run %" PRId64 " at tick %s", int_at(run, "parent"),
                                           format_count(page, int_at(run, "fork_tick")))
                               : "a scene",
         format_count(page, int_at(run, "ticks")));
    if (any_world) {
        html(page->out, "<a class=\"button\" href=\"%s\">View</a>",
             page_url(page, "worlds/%s?run=%d", any_world, number));
    }
    html(page->out, "</td></tr>");
}

// Returns how many it found.
static size_t write_recordings_in(Page *page, const char *root) {
    size_t count = 0;
    const json_t *listing = page_fetch(page, "api/files/%s?sort=modified&descending=1", root);
    FOR_EACH_AT(entry, listing, "entries") {
        const char *name = text_at(entry, "name");
        if (!path_has_extension(name, ".orrery") || count++ >= RECORDINGS_A_ROOT) {
            continue;
        }
        html(page->out,
             "<tr><td class=\"wrap\"><a href=\"%s\">%s:%s</a></td><td class=\"number\">%s</td>"
             "<td class=\"number wide-only\">%s</td><td class=\"actions\">",
             page_url(page, "files/%s/%s", root, name), root, name, format_bytes(page, int_at(entry, "size")),
             format_time(page, number_at(entry, "modified"), "%Y-%m-%d %H:%M UTC"));
        write_open_button(page, root, name);
        html(page->out, "</td></tr>");
    }
    return count;
}

static void write_recording_files(Page *page) {
    const json_t *roots = page_fetch(page, "api/files");
    size_t count = 0;
    html(page->out,
         "<h2>On disk <small>at the top of each root</small></h2><div class=\"card\"><table><tbody>");
    FOR_EACH_AT(root, roots, "roots") {
        count += write_recordings_in(page, text_at(root, "name"));
    }
    html(page->out, "</tbody></table>");
    if (count == 0) {
        write_empty_state(page, "No recordings here", "Upload one under Files, or keep one of your own:",
                          "orrery serve scene.json --record session.orrery");
    }
    html(page->out, "</div>");
}

static bool write_recordings(Page *page) {
    const json_t *worlds = page_fetch(page, "api/worlds");
    const json_t *runs = worlds ? page_fetch(page, "api/runs") : NULL;
    if (!runs) {
        return false;
    }
    const char *any_world = first_world_name(worlds);
    heading_begin(page);
    if (any_world) {
        html(page->out,
             "<a class=\"button primary\" href=\"%s\" download><i class=\"icon download\"></i>Download the "
             "recording</a>",
             page_url(page, "api/worlds/%s/recording", any_world));
    }
    heading_end(page);
    html(page->out, "<div class=\"card\"><table><thead><tr><th>Run</th><th>World</th><th>Comes from</th>"
                    "<th class=\"number\">Last tick</th><td></td></tr></thead><tbody>");
    FOR_EACH_AT(run, runs, "runs") {
        write_run(page, run, any_world);
    }
    html(page->out, "</tbody></table></div><p class=\"note\">A fork or a reset starts a new run. History "
                    "only grows.</p>");
    write_recording_files(page);
    return true;
}

const PageDefinition home_page = {PAGE_ROUTE("/", "Worlds", "What this server is simulating"), write_home,
                                  "home.js"};
const PageDefinition recordings_page = {
    PAGE_ROUTE("/recordings", "Recordings", "Every run so far, to look back at or take away"),
    .write = write_recordings};
