// Pages that a program adds to its inspector, before or while it serves. Each appears in the navigation, on
// the home page and in OpenAPI, and is guarded as the built-in pages are.
//
//     static bool write_enemies(Page *page, void *game) {
//         html(page->out, "<p>%s is nearest</p>", nearest_enemy(game));
//         return true;
//     }
//     custom_page_add(&app->router, &(CustomPage){"/enemies", "Enemies", "Who is about", write_enemies,
//     game},
//                     &error);
#pragma once

#include "server/pages/page.h"

// Appends to `page->out`, which holds the heading already, or sets `page->error` and returns false. It runs
// on worker threads, perhaps on several at once, and may wait.
typedef bool CustomPageWrite(Page *page, void *context);

typedef struct CustomPage {
    const char *path; // such as "/game/enemies": letters, digits, "-" and "_" between the slashes
    const char *title;
    const char *summary; // or NULL
    CustomPageWrite *write;
    void *context; // must last until the server has stopped
} CustomPage;

// Thread-safe, and copies the texts. Add the built-in routes first. The page stays as long as the router.
bool custom_page_add(HttpRouter *router, const CustomPage *page, Error *error);
