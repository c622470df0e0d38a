#include "sim/assets/import/assimp_api.h"

#include <dlfcn.h>
#include <pthread.h>

// The build names the library that goes with the headers.
#ifndef ASSIMP_LIBRARY
#define ASSIMP_LIBRARY "libassimp.so"
#endif

#define LOAD_FUNCTION(name) complete &= (functions.name = dlsym(library, #name)) != NULL;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Assimp functions;
static bool is_loaded;

static bool load(void) {
    void *library = dlopen(ASSIMP_LIBRARY, RTLD_LAZY | RTLD_LOCAL);
    if (!library) {
        return false;
    }
    bool complete = true;
    ASSIMP_FUNCTIONS(LOAD_FUNCTION)
    return complete;
}

const Assimp *assimp_acquire(Error *error) {
    pthread_mutex_lock(&lock);
    is_loaded = is_loaded || load();
    if (!is_loaded) {
        error_set(error, ERROR_UNAVAILABLE, "reading meshes needs assimp (Debian's libassimp5): %s",
                  dlerror());
        assimp_release();
        return NULL;
    }
    return &functions;
}

void assimp_release(void) {
    pthread_mutex_unlock(&lock);
}
