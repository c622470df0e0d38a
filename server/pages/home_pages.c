// The home page, which lists the worlds and every other page.
#include <inttypes.h>

#include "base/path.h"
#include "base/text.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"

static const char *describe_world(Page *page, const json_t *world) {
    const char *source =
        *text_at(world, "title") ? text_at(world, "title") : path_file_name(text_at(world, "file"));
    const json_t *bookmark = json_object_get(world, "bookmark");
    const char *place = bookmark ? page_text(page, "saved in run %" PRId64, int_at(bookmark, "run"))
                                 : page_text(page, "%s · run %" PRId64 " · tick %s",
                                             format_counted(page, int_at(world, "body_count"), "body"),
                                             int_at(world, "run"), format_count(page, int_at(world, "tick")));
    return page_text(page, "%s%s%s", source, *source ? " · " : "", place);
}

// The query for the moment that a recording was saved at, with a trailing "&", or else "".
static const char *bookmark_query(Page *page, const json_t *world) {
    const json_t *bookmark = json_object_get(world, "bookmark");
    const char *run = bookmark ? page_url(page, "run=%d&", int_at(bookmark, "run")) : "";
    return json_object_get(bookmark, "tick") ? page_url(page, "%rtick=%d&", run, int_at(bookmark, "tick"))
                                             : run;
}

static void write_world_tile(Page *page, const json_t *world) {
    const char *name = text_at(world, "name");
    const char *state = world_state_name(world);
    html(page->out, "<article class=\"card tile\"><a href=\"%s\">", page_url(page, "worlds/%s", name));
    write_picture(
        page,
        page_url(page, "api/worlds/%s/frame.jpg?%rwidth=960&height=540", name, bookmark_query(page, world)),
        world);
    html(page->out, "<h2><span class=\"badge %s\">%s</span>%s</h2></a><p>%s</p>", state, state, name,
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

const PageDefinition home_page = {PAGE_ROUTE("/", "Worlds", "What this server is simulating"), write_home,
                                  "home.js"};
