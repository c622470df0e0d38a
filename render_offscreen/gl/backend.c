#include "render_offscreen/gl/backend.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/forking.h"
#include "base/map.h"

enum {
    LOADING_FLAGS = RTLD_LAZY | RTLD_LOCAL
};

// A Mesa that came through fork() would wait for ever for its threads, so a child loads a copy of its own.
static void *open_after_fork(const char *file) {
    static Map opened;
    static unsigned generation;
    if (generation != fork_generation()) {
        generation = fork_generation();
        opened = (Map){0};
    }
    void *library = map_get_text(&opened, file);
    if (!library) {
        bool is_inherited = dlopen(file, LOADING_FLAGS | RTLD_NOLOAD) != NULL;
        library = is_inherited ? dlmopen(LM_ID_NEWLM, file, LOADING_FLAGS) : dlopen(file, LOADING_FLAGS);
    }
    if (library) {
        map_put_text(&opened, file, library);
    }
    return library;
}

void *gl_open_library(const char *file, const char *packages, Error *error) {
    // Only liborrery is ever in such a child, and it has one thread that draws.
    void *library = fork_generation() > 0 ? open_after_fork(file) : dlopen(file, LOADING_FLAGS);
    if (!library) {
        error_set(error, ERROR_UNAVAILABLE, "cannot render: install %s (%s)", packages, dlerror());
    }
    return library;
}

static unsigned guarding_generation = UINT_MAX;

// Mesa's exit handlers join its threads, which in a child hangs or crashes. Handlers run latest first.
static void end_child_early(int status, void *unused) {
    (void)unused;
    if (fork_generation() != guarding_generation) {
        fflush(NULL);
        _exit(status);
    }
}

void gl_guard_exit_of_children(void) {
    unsigned unset = UINT_MAX;
    if (__atomic_compare_exchange_n(&guarding_generation, &unset, fork_generation(), false, __ATOMIC_RELAXED,
                                    __ATOMIC_RELAXED)) {
        on_exit(end_child_early, NULL);
    }
}
