// The shaders of every world, to edit, and the built-in ones, to read.
#include <inttypes.h>

#include "base/text.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"

// The shader that the query names, or else the first. Built-in ones have no world.
static const json_t *choose_shader(Page *page, const json_t *document) {
    const char *world = page_query(page, "world", "");
    const char *name = page_query(page, "name", NULL);
    const char *key = *world || (!name && count_at(document, "shaders") > 0) ? "shaders" : "built_in";
    FOR_EACH_AT(shader, document, key) {
        if (!name ||
            (text_equal(text_at(shader, "name"), name) && text_equal(text_at(shader, "world"), world))) {
            return shader;
        }
    }
    error_set(&page->error, ERROR_NOT_FOUND, "there is no shader called \"%s\"", name ? name : "");
    return NULL;
}

static void write_index(Page *page, const json_t *document, const char *key, const json_t *chosen) {
    const char *last_world = NULL;
    FOR_EACH_AT(shader, document, key) {
        const char *world = text_at(shader, "world");
        const char *name = text_at(shader, "name");
        if (!last_world || !text_equal(world, last_world)) {
            html(page->out, "<small>%s%s</small>", *world ? "World " : "Built in", world);
            last_world = world;
        }
        html(page->out, "<a href=\"%s\" aria-current=\"%s\">%s</a>",
             page_url(page, "shaders?world=%s&name=%s", world, name), shader == chosen ? "true" : "false",
             name);
    }
}

// `status` is of its world, and NULL for a built-in one.
static void write_source(Page *page, const json_t *shader, const json_t *status) {
    const char *name = text_at(shader, "name");
    bool is_editable = status && world_takes_edits(page, status);
    html(page->out,
         "<div id=\"shader\" class=\"card source\" data-world=\"%s\" data-run=\"%" PRId64
         "\" data-name=\"%s\" data-type=\"%s\">"
         "<div class=\"bar\"><b>%s</b><span class=\"badge\">%s</span>",
         text_at(shader, "world"), int_at(status, "run"), name, text_at(shader, "type"), name,
         is_editable ? text_at(shader, "type") : "read-only");
    if (is_editable) {
        write_editor_buttons(page, status, page_text(page, "shader %s", name));
    }
    html(page->out, "</div>");
    write_editor(page, "GLSL source", text_at(shader, "source"), is_editable);
    html(page->out, "</div>");
}

static void write_preview(Page *page, const json_t *shader, const json_t *status) {
    const char *world = text_at(shader, "world");
    html(page->out,
         "<aside><a id=\"preview\" class=\"card\" href=\"%s\" aria-label=\"The world, drawn with this "
         "shader\">",
         page_url(page, "worlds/%s", world));
    write_picture(page, page_url(page, "api/worlds/%s/frame.png?width=640&height=480", world), status);
    html(page->out, "</a><h2>Used by</h2>");
    write_users(page, shader);
    html(page->out, "<p class=\"note\">Applying is a recorded command, so earlier ticks keep their look. "
                    "If the new source does not compile, the old one stays.</p></aside>");
}

static bool write_shaders(Page *page) {
    const json_t *document = page_fetch(page, "api/shaders");
    const json_t *shader = document ? choose_shader(page, document) : NULL;
    if (!shader) {
        return false;
    }
    heading_begin(page);
    if (count_at(document, "shaders") == 0) {
        html(page->out,
             "<span class=\"muted\">Give a scene <code>shaders</code> of its own to edit them here.</span>");
    }
    heading_end(page);
    html(page->out, "<div class=\"workbench\"><nav class=\"index\" aria-label=\"Shaders\">");
    write_index(page, document, "shaders", shader);
    write_index(page, document, "built_in", shader);
    html(page->out, "</nav>");
    const char *world = text_at(shader, "world");
    const json_t *status = *world ? page_fetch(page, "api/worlds/%s", world) : NULL;
    write_source(page, shader, status);
    if (status) {
        write_preview(page, shader, status);
    }
    html(page->out, "</div>");
    return true;
}

const PageDefinition shaders_page = {
    PAGE_ROUTE("/shaders", "Shaders", "Edit a scene's GLSL and see it at once"), write_shaders, "shaders.js"};
