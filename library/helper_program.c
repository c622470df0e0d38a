#include "library/helper_program.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <unistd.h>

#include "base/file.h"
#include "base/memory.h"
#include "base/path.h"

// From the library's folder: in a build or a wheel, in PREFIX/lib, and in PREFIX/lib/ARCHITECTURE.
static const char *const places[] = {"orrery", "../bin/orrery", "../../bin/orrery"};

static char program[PATH_MAX];

// The loader may know the library by a relative path, so this must run before the host changes its folder.
__attribute__((constructor)) static void look_beside_library(void) {
    Dl_info info;
    struct link_map *map;
    char library[PATH_MAX];
    // A library that is linked statically lies in the host's own file, whose entry has no name.
    if (!dladdr1(places, &info, (void **)&map, RTLD_DL_LINKMAP) || !realpath(map->l_name, library)) {
        return;
    }
    char *folder = path_folder(library);
    for (size_t i = 0; i < COUNT_OF(places) && !program[0]; i++) {
        char *path = path_join(folder, places[i]);
        if (access(path, X_OK) != 0 || file_is_folder(path) || !realpath(path, program)) {
            program[0] = '\0';
        }
        free(path);
    }
    free(folder);
}

const char *helper_program_find(void) {
    return program[0] ? program : "orrery";
}
