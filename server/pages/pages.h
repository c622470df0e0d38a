// The inspector: its pages, scripts and styles.
#pragma once

#include "http/request.h"

typedef struct App App;

// Call this after every other area has added its routes.
void pages_add_routes(App *app);

// For HttpOptions.write_error_page.
void pages_write_error(HttpRequest *request, int status, const char *detail, Buffer *page);
