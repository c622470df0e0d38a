#include "server/pages/widgets.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/path.h"
#include "base/text.h"

void heading_begin(Page *page) {
    html(page->out, "<div class=\"heading\"><div><h1>%s</h1><p>%s</p></div><div class=\"row\">", page->title,
         http_route(page->request)->summary);
}

void heading_end(Page *page) {
    html(page->out, "</div></div>");
}

void write_empty_state(Page *page, const char *title, const char *advice, const char *example) {
    html(page->out, "<div class=\"empty\"><h2>%s</h2><p>%s</p>", title, advice);
    if (example) {
        html(page->out, "<pre>%s</pre>", example);
    }
    html(page->out, "</div>");
}

void write_fact(Page *page, const char *name, const char *value) {
    html(page->out, "<dt>%s</dt><dd>%s</dd>", name, value);
}

void write_facts_of(Page *page, json_t *object) {
    const char *key;
    json_t *value;
    json_object_foreach(object, key, value) {
        if (json_is_object(value) || json_is_object(json_array_get(value, 0))) {
            continue;
        }
        char *name = arena_copy_text(http_arena(page->request), key);
        for (char *underscore = name; (underscore = strchr(underscore, '_'));) {
            *underscore = ' ';
        }
        write_fact(page, name, format_value(page, value));
    }
}

bool paging_read(Page *page, int64_t limit, Paging *paging) {
    *paging = (Paging){.limit = limit};
    return http_query_int(page->request, "offset", 0, INT32_MAX, &paging->offset, &page->error);
}

bool paging_shows(Paging paging, size_t index) {
    return (int64_t)index >= paging.offset && (int64_t)index < paging.offset + paging.limit;
}

static void write_page_link(Page *page, const char *label, int64_t offset, bool is_enabled) {
    if (is_enabled) {
        html(page->out, "<a class=\"button\" href=\"%s\">%s</a>",
             page_url_with(page, "offset", page_text(page, "%" PRId64, offset)), label);
    } else {
        html(page->out, "<span class=\"button\" aria-disabled=\"true\">%s</span>", label);
    }
}

// `total` is text to follow the range.
static void write_page_links(Page *page, Paging paging, int64_t end, bool has_more, const char *total) {
    if (paging.offset == 0 && !has_more) {
        return;
    }
    html(page->out, "<nav class=\"pager\" aria-label=\"Pages of the list\"><span>%s–%s%s</span>",
         format_count(page, MIN(paging.offset + 1, end)), format_count(page, end), total);
    write_page_link(page, "Previous", MAX(0, MIN(paging.offset, end) - paging.limit), paging.offset > 0);
    write_page_link(page, "Next", end, has_more);
    html(page->out, "</nav>");
}

void write_pager(Page *page, Paging paging, int64_t total) {
    int64_t end = MIN(total, paging.offset + paging.limit);
    write_page_links(page, paging, end, end < total, page_text(page, " of %s", format_count(page, total)));
}

void write_open_pager(Page *page, Paging paging, int64_t count_from_offset) {
    write_page_links(page, paging, paging.offset + MIN(count_from_offset, paging.limit),
                     count_from_offset > paging.limit, "");
}

void write_option(Page *page, Option option, const char *chosen) {
    html(page->out, "<option value=\"%s\" %s>%s</option>", option.value,
         text_equal(option.value, chosen) ? "selected" : "", option.label);
}

void write_sort_header(Page *page, const char *label, const char *key, const char *sort,
                       const char *class_name) {
    bool is_ascending = text_equal(sort, key);
    bool is_descending = sort[0] == '-' && text_equal(sort + 1, key);
    const char *order = is_ascending ? "ascending" : is_descending ? "descending" : "none";
    html(page->out, "<th class=\"%s\" aria-sort=\"%s\"><a href=\"%s\">%s</a></th>", class_name, order,
         page_url_with(page, "sort", is_ascending ? page_text(page, "-%s", key) : key), label);
}

void write_editor(Page *page, const char *label, const char *text, bool is_editable) {
    // HTML drops a newline that comes straight after the tag, so this one protects the text's own.
    html(page->out,
         "<div class=\"editor\"><div class=\"gutter\" aria-hidden=\"true\" data-keep></div>"
         "<textarea aria-label=\"%s\" spellcheck=\"false\" wrap=\"off\" autocapitalize=\"off\" "
         "autocomplete=\"off\" %s>\n%s"
         "</textarea></div><ul class=\"problems\" aria-live=\"polite\" data-keep></ul>",
         label, is_editable ? "" : "readonly", text);
}

void write_editor_buttons(Page *page, const json_t *status, const char *subject) {
    html(page->out,
         "<small id=\"verdict\" class=\"grow\" role=\"status\" data-keep></small>"
         "<button id=\"discard\" title=\"Go back to the text in force\" data-keep hidden>Discard</button>"
         "<button id=\"apply\" class=\"primary changes\" title=\"Ctrl+Enter\" "
         "data-draft=\"%s\">Apply</button>",
         page_url(page, "%s/%s/%s", text_at(status, "file"), text_at(status, "name"), subject));
}

const char *body_url(Page *page, const char *world, const char *body) {
    return page_url(page, "worlds/%s?panel=body&select=%s", world, body);
}

static void write_user(Page *page, const json_t *user) {
    const char *world = text_at(user, "world");
    const char *name = text_at(user, "name");
    const char *type = text_at(user, "type");
    if (text_equal(type, "body")) {
        html(page->out, "<a href=\"%s\" title=\"A body in %s\">%s</a>", body_url(page, world, name), world,
             name);
        return;
    }
    const char *link =
        text_equal(type, "material") ? page_url(page, "materials?world=%s&name=%s", world, name)
        : text_equal(type, "stage") && text_equal(name, "frame") ? page_url(page, "display?world=%s", world)
                                                                 : page_url(page, "worlds/%s", world);
    html(page->out, "<a href=\"%s\" title=\"In %s\"><small>%s</small> %s</a>", link, world, type, name);
}

static void write_first_users(Page *page, const json_t *asset, size_t most) {
    size_t count = MIN(count_at(asset, "users"), most);
    html(page->out, "<div class=\"chips\">");
    for (size_t i = 0; i < count; i++) {
        write_user(page, json_array_get(json_object_get(asset, "users"), i));
    }
    int64_t unnamed = int_at(asset, "user_count") - (int64_t)count;
    if (unnamed > 0) {
        html(page->out, "<small>+%s</small>", format_count(page, unnamed));
    } else if (count == 0) {
        html(page->out, "<small>Nothing uses it now</small>");
    }
    html(page->out, "</div>");
}

void write_users(Page *page, const json_t *asset) {
    write_first_users(page, asset, SIZE_MAX);
}

void write_picture(Page *page, const char *url, const json_t *status) {
    html(page->out,
         "<span class=\"picture\" data-version=\"%" PRId64
         "\"><img class=\"checkered\" src=\"%s\" data-keep=\"%s\" "
         "alt=\"\" loading=\"lazy\"></span>",
         int_at(status, "version"), url, url);
}

void write_tile(Page *page, Tile tile, const json_t *asset) {
    html(page->out, "<article class=\"card tile\"><a href=\"%s\">", tile.link);
    write_picture(page, tile.picture, tile.status);
    html(page->out, "<h2>%s</h2></a><p>%s</p>", tile.name, tile.facts);
    if (asset) {
        write_first_users(page, asset, 2);
    }
    html(page->out, "</article>");
}

const char *world_state_name(const json_t *status) {
    if (flag_at(status, "halted")) {
        return "Halted";
    }
    if (flag_at(status, "captured")) {
        return flag_at(status, "paused") ? "Captured" : "Capturing";
    }
    if (flag_at(status, "recorded")) {
        return "Recorded";
    }
    if (flag_at(status, "stepping")) {
        return "Stepping";
    }
    return flag_at(status, "paused") ? "Paused" : "Running";
}

bool world_takes_edits(const Page *page, const json_t *status) {
    return !flag_at(status, "recorded") && !http_is_read_only(page->request);
}

const char *first_world_name(const json_t *worlds) {
    const json_t *first = json_array_get(json_object_get(worlds, "worlds"), 0);
    return first ? text_at(first, "name") : NULL;
}

void write_world_chooser(Page *page, const char *action, const json_t *worlds, const char *chosen) {
    html(page->out,
         "<form id=\"world-menu\" class=\"row\" action=\"%s\" %s><select name=\"world\" aria-label=\"World\" "
         "data-submit>",
         action, count_at(worlds, "worlds") < 2 ? "hidden" : "");
    FOR_EACH_AT(world, worlds, "worlds") {
        write_option(page, (Option){text_at(world, "name"), text_at(world, "name")}, chosen);
    }
    html(page->out, "</select><noscript><button>Show</button></noscript></form>");
}

void write_choice(Page *page, const char *parameter, const char *value, const char *label) {
    bool is_chosen = text_equal(page_query(page, parameter, ""), value ? value : "");
    html(page->out, "<a class=\"button\" href=\"%s\" aria-current=\"%s\">%s</a>",
         page_url_with(page, parameter, value), is_chosen ? "true" : "false", label);
}

void write_icon_button(Page *page, const char *id, const char *classes, const char *icon, const char *label) {
    html(page->out,
         "<button type=\"button\" id=\"%s\" class=\"square %s\" title=\"%s\" aria-label=\"%s\">"
         "<i class=\"icon %s\"></i></button>",
         id, classes, label, label, icon);
}

void write_open_button(Page *page, const char *root, const char *path) {
    static const char *const extensions[] = {".json", ".jsonc", ".orrery", ".urdf", ".obj", ".gltf",
                                             ".glb",  ".stl",   ".ply",    ".dae",  ".fbx", ".3mf"};
    for (size_t i = 0; i < COUNT_OF(extensions); i++) {
        if (path_has_extension(path, extensions[i])) {
            html(page->out, "<button class=\"changes\" data-open=\"%s:%s\">Open as a world</button>", root,
                 path);
        }
    }
}
