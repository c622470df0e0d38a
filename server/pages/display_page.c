// The GL back end, a world's views, and the passes of its frame.
#include <inttypes.h>

#include "base/text.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"

static void write_fact_card(Page *page, const char *title, json_t *facts) {
    html(page->out, "<section><h2>%s</h2><div class=\"card padded\"><dl>", title);
    write_facts_of(page, facts);
    html(page->out, "</dl></div></section>");
}

static void write_back_end(Page *page, json_t *display) {
    html(page->out, "<div class=\"split halves\"><section><h2>Back end</h2><div class=\"card padded\"><dl>");
    write_fact(page, "Library", text_at(display, "backend"));
    write_fact(page, "Vendor", text_at(display, "vendor"));
    write_fact(page, "Renderer", text_at(display, "renderer"));
    write_fact(page, "OpenGL", text_at(display, "version"));
    write_fact(page, "GLSL", text_at(display, "glsl_version"));
    write_fact(page, "Frames", format_value(page, json_object_get(display, "frames")));
    write_fact(page, "Queue", format_value(page, json_object_get(display, "queue")));
    html(page->out, "</dl></div></section>");
    write_fact_card(page, "Limits", json_object_get(display, "limits"));
    html(page->out, "</div>");
}

static const char *describe_view(Page *page, const json_t *view) {
    if (*text_at(view, "follow")) {
        return page_text(page, "follows %s", text_at(view, "follow"));
    }
    if (*text_at(view, "mount")) {
        return page_text(page, "mounted on %s", text_at(view, "mount"));
    }
    return number_at(view, "ortho_height") > 0 ? "orthographic" : "fixed";
}

static void write_views(Page *page, const json_t *status, const json_t *views) {
    const char *world = text_at(status, "name");
    html(page->out, "<h2>Views</h2><div class=\"gallery\">");
    FOR_EACH_AT(view, views, "views") {
        const char *name = text_at(view, "name");
        Tile tile = {page_url_with(page, "view", name),
                     page_url(page, "api/worlds/%s/frame.jpg?view=%s", world, name), name,
                     page_text(page, "%s · %s", format_pixel_size(page, view), describe_view(page, view)),
                     status};
        write_tile(page, tile, NULL);
    }
    html(page->out, "</div>");
}

static void write_passes(Page *page, const json_t *frame) {
    double seconds = number_at(frame, "seconds");
    html(page->out,
         "<section><h2>Passes <small>%.1f ms in all, at %s</small></h2><div class=\"card\"><table><thead><tr>"
         "<th>Pass</th><th>Target</th><th class=\"number\">Draws</th><th class=\"number\">Triangles</th>"
         "<th class=\"number\">Time</th><td class=\"wide-only\"></td></tr></thead><tbody>",
         seconds * 1000, format_pixel_size(page, frame));
    FOR_EACH_AT(pass, frame, "passes") {
        html(page->out,
             "<tr><td>%s</td><td class=\"muted\">%s</td><td class=\"number\">%s</td><td "
             "class=\"number\">%s</td>"
             "<td class=\"number\">%.2f ms</td><td class=\"wide-only\"><progress max=\"%g\" value=\"%g\" "
             "aria-label=\"Share of the frame\"></progress></td></tr>",
             text_at(pass, "name"), text_at(pass, "target"), format_count(page, int_at(pass, "draws")),
             format_count(page, int_at(pass, "triangles")), number_at(pass, "seconds") * 1000, seconds,
             number_at(pass, "seconds"));
    }
    html(page->out, "</tbody></table></div>");
}

static void write_frame(Page *page, const json_t *status, const char *view_query, json_t *frame) {
    html(page->out, "<div class=\"split\">");
    write_passes(page, frame);
    html(page->out, "<h2>Targets</h2><div class=\"gallery\">");
    FOR_EACH_AT(target, frame, "targets") {
        const char *name = text_at(target, "name");
        const char *picture =
            page_url(page, "api/worlds/%s/targets/%s.png%r", text_at(status, "name"), name, view_query);
        const char *facts =
            page_text(page, "%s · %s", format_pixel_size(page, target), text_at(target, "format"));
        write_tile(page, (Tile){picture, picture, name, facts, status}, NULL);
    }
    html(page->out, "</div></section>");
    write_fact_card(page, "Visibility", json_object_get(frame, "counts"));
    html(page->out, "</div>");
}

static bool write_world_display(Page *page, const char *world) {
    const char *view = page_query(page, "view", NULL);
    const char *view_query = view ? page_url(page, "?view=%s", view) : "";
    const json_t *status = page_fetch(page, "api/worlds/%s", world);
    const json_t *views = status ? page_fetch(page, "api/worlds/%s/views", world) : NULL;
    if (!views) {
        return false;
    }
    write_views(page, status, views);
    const char *stats = page_url(page, "api/worlds/%s/stats.json%r", world, view_query);
    // The first frame may compile shaders, and its times would be mostly that.
    json_t *frame = page->is_fragment || page_fetch(page, "%r", stats) ? page_fetch(page, "%r", stats) : NULL;
    if (frame) {
        write_frame(page, status, view_query, frame);
    } else {
        write_empty_state(page, "This view cannot be drawn", page->error.message, NULL);
    }
    return true;
}

static bool write_display(Page *page) {
    json_t *display = page_fetch(page, "api/display");
    const json_t *worlds = display ? page_fetch(page, "api/worlds") : NULL;
    if (!worlds) {
        return false;
    }
    const char *world = page_query(page, "world", first_world_name(worlds));
    heading_begin(page);
    write_world_chooser(page, "display", worlds, world);
    heading_end(page);
    if (!flag_at(display, "available")) {
        write_empty_state(page, "Nothing can be drawn", text_at(display, "problem"), NULL);
        return true;
    }
    write_back_end(page, display);
    return !world || write_world_display(page, world);
}

const PageDefinition display_page = {
    PAGE_ROUTE("/display", "Display", "The GL back end, the views, and what goes into a frame"),
    write_display, "listing.js"};
