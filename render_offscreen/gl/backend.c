#include "render_offscreen/gl/backend.h"

#include <dlfcn.h>

void *gl_open_library(const char *file, const char *packages, Error *error) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        error_set(error, ERROR_UNAVAILABLE, "cannot render: install %s (%s)", packages, dlerror());
    }
    return library;
}
