#include "server/pages/pages.h"

#include <string.h>

#include "base/embedded.h"
#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "server/app/app.h"
#include "server/pages/definitions.h"

// In the order of the navigation.
static const PageDefinition *const pages[] = {
    &home_page,     &first_world_page, &world_page,  &body_page,       &roots_page,     &file_page,
    &textures_page, &texture_page,     &meshes_page, &mesh_page,       &materials_page, &shaders_page,
    &display_page,  &stats_page,       &log_page,    &recordings_page, &api_page,
};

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
    } else if (status == 404 && (http_query(request, "run") || http_query(request, "tick"))) {
        // A link outlives the server whose run it names.
        html(&content, "<a class=\"button\" href=\".%s\">Show the world as it is now</a>",
             http_path(request));
    } else {
        html(&content, "<a class=\"button\" href=\"./\">Go to the home page</a>");
    }
    html(&content, "</div>");
    page_write_layout(&shown, NULL, page);
    buffer_free(&content);
}

static const char *static_file_type(const char *path) {
    if (path_has_extension(path, ".js")) {
        return "text/javascript; charset=utf-8";
    }
    if (path_has_extension(path, ".css")) {
        return "text/css; charset=utf-8";
    }
    return path_has_extension(path, ".svg") ? "image/svg+xml" : HTTP_TEXT;
}

static void get_static_file(HttpRequest *request, void *context) {
    (void)context;
    char *path = text_format("server/web/%s", http_path_value(request, "path"));
    const EmbeddedFile *file = embedded_find(path);
    free(path);
    if (!file) {
        http_reply_problem(request, 404, "there is nothing at %s", http_path(request));
    } else if (!http_reply_if_unchanged(request, hash_text(hash_bytes(0, file->text, file->size)).text)) {
        Buffer body = {0};
        buffer_append(&body, file->text, file->size);
        http_reply(request, 200, static_file_type(file->path), &body);
    }
}

// The login page needs its styles before there is a token.
static const HttpRoute static_route = {HTTP_GET,
                                       "/static/{path...}",
                                       get_static_file,
                                       "The inspector's scripts and styles",
                                       .content_type = "text/*",
                                       .needs_no_token = true};

void pages_add_routes(App *app) {
    for (size_t i = 0; i < COUNT_OF(pages); i++) {
        http_router_add_one(&app->router, "Pages", &pages[i]->route, NULL);
    }
    http_router_add_one(&app->router, "Pages", &static_route, NULL);
}
