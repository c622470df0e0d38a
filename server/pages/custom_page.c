#include "server/pages/custom_page.h"

#include <string.h>

#include "base/text.h"
#include "server/pages/widgets.h"

#define SEGMENT_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_"

typedef struct PageWriter {
    CustomPageWrite *write;
    void *context;
} PageWriter;

static void handle(HttpRequest *request, void *context) {
    const PageWriter *writer = context;
    Buffer content = {0};
    Page page = page_begin(request, &content);
    heading_begin(&page);
    heading_end(&page);
    page_reply(&page, writer->write(&page, writer->context), NULL);
}

// The path becomes a relative link, so it must not be able to name another site or scheme.
static bool is_plain_path(const char *path) {
    do {
        size_t length = *path == '/' ? strspn(path + 1, SEGMENT_CHARACTERS) : 0;
        if (length == 0) {
            return false;
        }
        path += 1 + length;
    } while (*path);
    return true;
}

static bool check(const CustomPage *page, Error *error) {
    if (!page->path || !page->title || !*page->title || !page->write) {
        return error_set(error, ERROR_INVALID, "a page needs a path, a title and a function that writes it");
    }
    if (!is_plain_path(page->path)) {
        return error_set(error, ERROR_INVALID,
                         "a page's path has letters, digits, \"-\" or \"_\" after each slash, as in "
                         "\"/game/enemies\", and \"%s\" does not",
                         page->path);
    }
    // The guard answers the first, and later versions will add routes under the second.
    if (text_equal(page->path, "/login") || text_starts_with(page->path, "/api/")) {
        return error_set(error, ERROR_CONFLICT, "the path \"%s\" is kept for the server", page->path);
    }
    return true;
}

bool custom_page_add(HttpRouter *router, const CustomPage *page, Error *error) {
    HttpRoute route = {
        HTTP_GET,        page->path, handle, page->summary ? page->summary : "", .page_title = page->title,
        .blocking = true};
    PageWriter writer = {page->write, page->context};
    return check(page, error) && http_router_add_copy(router, "Pages", &route, &writer, sizeof writer, error);
}
