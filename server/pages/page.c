#include "server/pages/page.h"

#include <string.h>

#include "base/text.h"
#include "base/version.h"
#include "http/fetch.h"
#include "http/url.h"
#include "server/pages/pages.h"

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

static void write_layout(const Page *page, const char *script, Buffer *out) {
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
    html(out, "</head>\n<body class=\"%s\">", http_is_read_only(page->request) ? "read-only" : "");
    write_navigation(page->request, out);
    html(out,
         "<div id=\"offline\" role=\"alert\" hidden>The server is not answering. Trying to reconnect…</div>");
    html(out, "\n<main class=\"%s\">", page->fills_window ? "workspace" : "document");
    buffer_append(out, buffer_text(page->out), page->out->size);
    html(out, "</main>\n<div id=\"toasts\" role=\"status\"></div></body></html>\n");
}

void page_handle(HttpRequest *request, void *context) {
    (void)context;
    const PageDefinition *definition = (const PageDefinition *)http_route(request);
    Buffer content = {0};
    Page page = {.request = request,
                 .out = &content,
                 .title = definition->route.page_title,
                 .is_fragment = http_query(request, "fragment") != NULL};
    if (!definition->write(&page)) {
        http_reply_error(request, &page.error);
    } else if (page.redirect) {
        http_reply_redirect(request, page.redirect);
    } else if (page.is_fragment) {
        http_reply(request, 200, HTTP_HTML, &content);
    } else {
        Buffer whole = {0};
        write_layout(&page, definition->script, &whole);
        http_reply(request, 200, HTTP_HTML, &whole);
    }
    buffer_free(&content);
}

// Logging in leads back to the page that was asked for, also after a wrong token.
static void write_login_form(Page *page) {
    bool is_retry = text_equal(http_path(page->request), "/login");
    const char *next =
        is_retry ? page_query(page, "next", "") : page_url_with(page, "token", NULL) + strlen("./");
    html(page->out,
         "<form class=\"row\" action=\"login\"><input type=\"password\" name=\"token\" "
         "aria-label=\"Token\" placeholder=\"Token\" autocomplete=\"off\" required autofocus>"
         "<input type=\"hidden\" name=\"next\" value=\"%s\"><button class=\"primary\">Log in</button></form>",
         next);
}

void pages_write_error(HttpRequest *request, int status, const char *detail, Buffer *page) {
    const char *title = status == 401 ? "Log in" : status == 404 ? "Not found" : "That did not work";
    Buffer content = {0};
    Page shown = {.request = request, .out = &content, .title = title};
    html(&content,
         "<div class=\"empty\"><span class=\"badge\">%d</span><h1>%s</h1><p class=\"detail\">%s</p>", status,
         title, detail);
    if (status == 401) {
        write_login_form(&shown);
    } else {
        html(&content, "<a class=\"button\" href=\"./\">Go to the home page</a>");
    }
    html(&content, "</div>");
    write_layout(&shown, NULL, page);
    buffer_free(&content);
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

bool flag_at(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

size_t count_at(const json_t *object, const char *key) {
    return json_array_size(json_object_get(object, key));
}
