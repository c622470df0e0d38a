// The named roots, their folders, and previews of their files.
#include <string.h>

#include "base/path.h"
#include "base/text.h"
#include "http/fetch.h"
#include "http/url.h"
#include "server/pages/definitions.h"
#include "server/pages/widgets.h"

enum {
    ENTRIES_A_PAGE = 200,
    PREVIEW_BYTES = 64 * 1024
};

// A file or folder. `path` has no slash at either end.
typedef struct RootedPath {
    const char *root, *path;
} RootedPath;

static RootedPath place_child(Page *page, RootedPath folder, const char *name) {
    return (RootedPath){folder.root, page_text(page, "%s%s%s", folder.path, *folder.path ? "/" : "", name)};
}

static const char *place_api_url(Page *page, RootedPath place) {
    return page_url(page, "api/files/%s/%p", place.root, place.path);
}

static bool has_thumbnail(const char *name) {
    const char *type = http_file_type(name);
    return text_equal(type, "image/png") || text_equal(type, "image/jpeg");
}

static bool write_roots(Page *page) {
    const json_t *document = page_fetch(page, "api/files");
    if (!document) {
        return false;
    }
    heading_begin(page);
    heading_end(page);
    html(page->out, "<div class=\"card\"><table><thead><tr><th>Root</th><th>Leads to</th><th>Access</th></tr>"
                    "</thead><tbody>");
    FOR_EACH_AT(root, document, "roots") {
        const char *name = text_at(root, "name");
        html(page->out,
             "<tr><td><a class=\"entry\" href=\"%s\"><i class=\"icon folder\"></i>%s</a></td>"
             "<td class=\"mono wrap\">%s</td><td class=\"muted\">%s</td></tr>",
             page_url(page, "files/%s", name), name, text_at(root, "folder"),
             flag_at(root, "writable") ? "Read and upload" : "Read");
    }
    html(page->out, "</tbody></table></div><p class=\"note\">Scenes and commands name these files as "
                    "<code>root:path</code>. Add a folder with <code>--root NAME=DIR</code>.</p>");
    return true;
}

// Leaves the heading open, for actions.
static void begin_breadcrumbs(Page *page, RootedPath place) {
    html(page->out,
         "<div class=\"heading\"><h1 class=\"breadcrumbs\"><a href=\"files\">Files</a>"
         "<a href=\"%s\">%s</a>",
         page_url(page, "files/%s", place.root), place.root);
    RootedPath crumb = {place.root, ""};
    char *rest = arena_copy_text(http_arena(page->request), place.path);
    while (rest && *rest) {
        const char *name = strsep(&rest, "/");
        crumb = place_child(page, crumb, name);
        html(page->out, "<a href=\"%s\">%s</a>", page_url(page, "files/%s/%p", crumb.root, crumb.path), name);
    }
    html(page->out, "</h1><div class=\"row\">");
}

static bool takes_uploads(RootedPath place) {
    return text_equal(place.root, "uploads");
}

static void write_upload_buttons(Page *page, RootedPath folder) {
    const char *url = page_url(page, "api/files/uploads/%p%r", folder.path, *folder.path ? "/" : "");
    html(page->out,
         "<button class=\"changes\" data-new-folder=\"%s\"><i class=\"icon plus\"></i>New folder</button>"
         "<label class=\"button changes\"><i class=\"icon folder\"></i>Upload a folder"
         "<input class=\"unseen\" type=\"file\" webkitdirectory data-upload-folder=\"%s\" data-keep></label>"
         "<label class=\"button primary changes\"><i class=\"icon upload\"></i>Upload"
         "<input class=\"unseen\" type=\"file\" multiple data-upload=\"%s\" data-keep></label>",
         url, url, url);
}

static void write_delete_button(Page *page, RootedPath place, const char *name, bool is_file) {
    const char *what = page_text(page, is_file ? "%s" : "the folder %s and all in it", name);
    html(page->out,
         " <button class=\"square danger changes\" data-delete=\"%s\" title=\"Delete %s\" "
         "aria-label=\"Delete %s\">"
         "<i class=\"icon trash\"></i></button>",
         place_api_url(page, place), what, what);
}

static void write_entry(Page *page, RootedPath folder, const json_t *entry) {
    const char *name = text_at(entry, "name");
    char *raw_name = arena_copy_text(http_arena(page->request), text_at(entry, "encoded_name"));
    RootedPath place = place_child(page, folder, *raw_name && url_decode(raw_name, false) ? raw_name : name);
    bool is_file = text_equal(text_at(entry, "type"), "file");
    html(page->out, "<tr><td class=\"wrap\"><a class=\"entry\" href=\"%s\">",
         page_url(page, "files/%s/%p", place.root, place.path));
    if (is_file && has_thumbnail(name)) {
        html(page->out, "<img class=\"checkered\" src=\"%s?thumbnail=64\" alt=\"\" loading=\"lazy\">",
             place_api_url(page, place));
    } else {
        html(page->out, "<i class=\"icon %s\"></i>", is_file ? "file" : "folder");
    }
    html(page->out,
         "%s</a></td><td class=\"number\">%s</td><td class=\"number wide-only\">%s</td>"
         "<td class=\"actions\">",
         name, is_file ? format_bytes(page, int_at(entry, "size")) : "",
         format_time(page, number_at(entry, "modified"), "%Y-%m-%d %H:%M"));
    if (is_file) {
        write_open_button(page, place.root, place.path);
    }
    if (takes_uploads(place)) {
        write_delete_button(page, place, name, is_file);
    }
    html(page->out, "</td></tr>");
}

static bool write_folder(Page *page, RootedPath folder) {
    Paging paging;
    if (!paging_read(page, ENTRIES_A_PAGE, &paging)) {
        return false;
    }
    const char *sort = page_query(page, "sort", "name");
    bool descending = sort[0] == '-';
    const json_t *listing =
        page_fetch(page, "%r?sort=%s&descending=%d&offset=%d&limit=%d", place_api_url(page, folder),
                   sort + descending, (int64_t)descending, paging.offset, paging.limit);
    if (!listing) {
        return false;
    }
    begin_breadcrumbs(page, folder);
    if (takes_uploads(folder)) {
        write_upload_buttons(page, folder);
    }
    heading_end(page);
    html(page->out,
         "<ul id=\"uploads\" class=\"card padded report\" aria-live=\"polite\" data-keep hidden></ul>");
    if (int_at(listing, "total") == 0) {
        write_empty_state(page, "This folder is empty",
                          takes_uploads(folder)
                              ? "Upload scenes, meshes and textures, then open them as worlds."
                              : "Files that you put in it show up here. Dot files stay hidden.",
                          NULL);
        return true;
    }
    html(page->out, "<div class=\"card\"><table><thead><tr>");
    write_sort_header(page, "Name", "name", sort, "");
    write_sort_header(page, "Size", "size", sort, "number");
    write_sort_header(page, "Modified (UTC)", "modified", sort, "number wide-only");
    html(page->out, "<td></td></tr></thead><tbody>");
    FOR_EACH_AT(entry, listing, "entries") {
        write_entry(page, folder, entry);
    }
    html(page->out, "</tbody></table></div>");
    write_pager(page, paging, int_at(listing, "total"));
    return true;
}

static void write_text_preview(Page *page, const FetchedFile *file) {
    Buffer text = {0};
    text_decode_file(file->start, file->start_size, &text);
    if (text.size == 0 || strlen(text.data) < text.size) {
        write_empty_state(page, text.size ? "No preview" : "This file is empty",
                          text.size ? "This file is not text or a picture. You can download it."
                                    : "It has no bytes.",
                          NULL);
    } else {
        html(page->out, "<div class=\"card source\">");
        write_editor(page, "The file's text", text.data, false);
        html(page->out, "</div>");
        if (file->size > file->start_size) {
            html(page->out, "<p class=\"note\">This is the first %s. Download the file for the rest.</p>",
                 format_bytes(page, (int64_t)file->start_size));
        }
    }
    buffer_free(&text);
}

static void write_file(Page *page, RootedPath place, const FetchedFile *file) {
    const char *url = place_api_url(page, place);
    begin_breadcrumbs(page, place);
    html(page->out, "<span class=\"muted\">%s</span>", format_bytes(page, (int64_t)file->size));
    write_open_button(page, place.root, place.path);
    html(page->out, "<a class=\"button\" href=\"%s\" download><i class=\"icon download\"></i>Download</a>",
         url);
    heading_end(page);
    if (text_starts_with(http_file_type(place.path), "image/")) {
        html(page->out, "<div class=\"card showcase\"><img class=\"checkered\" src=\"%s\" alt=\"%s\"></div>",
             url, page->title);
    } else {
        write_text_preview(page, file);
    }
}

static bool write_place(Page *page) {
    char *path = arena_copy_text(http_arena(page->request), http_path_value(page->request, "path"));
    while (text_ends_with(path, "/")) {
        path[strlen(path) - 1] = '\0';
    }
    RootedPath place = {http_path_value(page->request, "root"), path};
    page->title = *path ? path_file_name(path) : place.root;
    FetchedFile file;
    const char *target = page_url(page, "/%r?limit=0", place_api_url(page, place));
    if (!http_fetch_file(page->request, target, PREVIEW_BYTES, &file, &page->error)) {
        return false;
    }
    if (!file.start) {
        return write_folder(page, place);
    }
    write_file(page, place, &file);
    return true;
}

const PageDefinition roots_page = {PAGE_ROUTE("/files", "Files", "The folders that this server may read"),
                                   .write = write_roots};
const PageDefinition file_page = {
    PAGE_ROUTE("/files/{root}/{path...}", "File", "A folder, or a file's preview"), write_place, "files.js"};
