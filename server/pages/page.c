#include "server/pages/page.h"

#include <math.h>

#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "http/fetch.h"
#include "http/url.h"

bool page_is_listed(const HttpRoute *route) {
    return route->page_title && !strchr(route->pattern, '{') && !text_equal(route->pattern, "/");
}

static bool is_under(const char *path, const char *section) {
    size_t size = strlen(section);
    return strncmp(path, section, size) == 0 && (path[size] == '\0' || path[size] == '/');
}

static void write_navigation(const HttpRequest *request, Buffer *out) {
    html(out, "<header class=\"top\"><a class=\"brand\" href=\"./\">"
              "<img src=\"static/logo.svg\" alt=\"\" width=\"22\" height=\"22\">Orrery</a>"
              "<nav aria-label=\"Pages\">");
    const HttpRouter *router = http_router(request);
    for (size_t i = 0; i < router->count; i++) {
        const HttpRoute *route = router->items[i].route;
        if (page_is_listed(route)) {
            html(out, "<a href=\"%s\" aria-current=\"%s\">%s</a>", route->pattern + 1,
                 is_under(http_path(request), route->pattern) ? "page" : "false", route->page_title);
        }
    }
    html(out, "</nav>");
    if (http_is_read_only(request)) {
        html(out, "<span class=\"badge warning\">Read-only</span>");
    }
    html(out, "<span class=\"version\">%s</span></header>", ORRERY_VERSION);
}

void page_write_layout(const Page *page, const char *script, Buffer *out) {
    html(out,
         "<!doctype html>\n<html lang=\"en\"><head><meta charset=\"utf-8\">"
         "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">"
         "<base href=\"%s\"><title>%s · Orrery</title><link rel=\"icon\" href=\"static/logo.svg\">",
         http_path_to_top(page->request), page->title);
    const char *sheets[] = {"style", "icons", "layout", "parts", page->fills_window ? "world" : NULL, NULL};
    for (const char **sheet = sheets; *sheet; sheet++) {
        html(out, "<link rel=\"stylesheet\" href=\"static/%s.css\">", *sheet);
    }
    html(out, "<script type=\"module\" src=\"static/shell.js\"></script>");
    if (script) {
        html(out, "<script type=\"module\" src=\"static/%s\"></script>", script);
    }
    html(out, "</head>\n<body class=\"%s\" data-server=\"%s\">",
         http_is_read_only(page->request) ? "read-only" : "", http_server_id(page->request));
    write_navigation(page->request, out);
    html(out,
         "<div id=\"offline\" role=\"alert\" hidden>The server is not answering. Trying to reconnect…</div>");
    html(out, "\n<main class=\"%s\">", page->fills_window ? "workspace" : "document");
    buffer_append(out, buffer_text(page->out), page->out->size);
    html(out, "</main>\n<div id=\"toasts\" role=\"status\"></div></body></html>\n");
}

Page page_begin(HttpRequest *request, Buffer *content) {
    return (Page){.request = request,
                  .out = content,
                  .title = http_route(request)->page_title,
                  .is_fragment = http_query(request, "fragment") != NULL,
                  .error = {ERROR_SYSTEM, "the page failed, and gave no reason"}};
}

void page_reply(Page *page, bool is_written, const char *script) {
    if (!is_written) {
        http_reply_error(page->request, &page->error);
    } else if (page->redirect) {
        http_reply_redirect(page->request, page->redirect);
    } else if (page->is_fragment) {
        http_reply(page->request, 200, HTTP_HTML, page->out);
    } else {
        Buffer whole = {0};
        page_write_layout(page, script, &whole);
        http_reply(page->request, 200, HTTP_HTML, &whole);
    }
    buffer_free(page->out);
}

void page_handle(HttpRequest *request, void *context) {
    (void)context;
    const PageDefinition *definition = (const PageDefinition *)http_route(request);
    Buffer content = {0};
    Page page = page_begin(request, &content);
    page_reply(&page, definition->write(&page), definition->script);
}

static const char *keep(Page *page, Buffer *text) {
    const char *kept = arena_copy_text(http_arena(page->request), buffer_text(text));
    buffer_free(text);
    return kept;
}

const char *page_url(Page *page, const char *format, ...) {
    Buffer url = {0};
    va_list arguments;
    va_start(arguments, format);
    url_vformat(&url, format, arguments);
    va_end(arguments);
    return keep(page, &url);
}

json_t *page_fetch(Page *page, const char *format, ...) {
    Buffer target = {0};
    buffer_append_char(&target, '/');
    va_list arguments;
    va_start(arguments, format);
    url_vformat(&target, format, arguments);
    va_end(arguments);
    return http_fetch_json(page->request, keep(page, &target), &page->error);
}

static bool is_carried_over(const char *name, const char *const *changes) {
    for (; *changes; changes += 2) {
        if (text_equal(name, *changes)) {
            return false;
        }
    }
    return !text_equal(name, "fragment") && !text_equal(name, "offset");
}

static void append_parameter(Buffer *url, const char *name, const char *value) {
    if (value && *value) {
        url_format(url, "%r%s=%s", strchr(url->data, '?') ? "&" : "?", name, value);
    }
}

const char *page_url_with_all(Page *page, const char *const *changes) {
    Buffer url = {0};
    url_format(&url, ".%r", http_path(page->request));
    const char *name;
    const char *value;
    for (size_t i = 0; http_query_at(page->request, i, &name, &value); i++) {
        if (is_carried_over(name, changes)) {
            append_parameter(&url, name, value);
        }
    }
    for (; *changes; changes += 2) {
        append_parameter(&url, changes[0], changes[1]);
    }
    return keep(page, &url);
}

const char *page_url_with(Page *page, const char *name, const char *value) {
    return page_url_with_all(page, (const char *[]){name, value, NULL});
}

const char *page_text(Page *page, const char *format, ...) {
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    return keep(page, &text);
}

const char *page_query(const Page *page, const char *name, const char *absent) {
    const char *value = http_query(page->request, name);
    return value && *value ? value : absent;
}

const char *text_at(const json_t *object, const char *key) {
    return json_member_text(object, key);
}

int64_t int_at(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

double number_at(const json_t *object, const char *key) {
    return json_number_value(json_object_get(object, key));
}

double length_at(const json_t *object, const char *key) {
    double length = 0;
    FOR_EACH_AT(part, object, key) {
        length = sqrt(length * length + json_number_value(part) * json_number_value(part));
    }
    return length;
}

bool flag_at(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

size_t count_at(const json_t *object, const char *key) {
    return json_array_size(json_object_get(object, key));
}
