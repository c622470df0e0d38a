#include "files/sqlite_index.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"

bool check_not_sqlite_index(const char *path, const char *name, Error *error) {
    static const char suffix[] = "-shm";
    char *real = realpath(path, NULL);
    bool is_index = false;
    if (real && text_ends_with(real, suffix) && !file_is_folder(real)) {
        real[strlen(real) - strlen(suffix)] = '\0';
        is_index = file_exists(real);
    }
    free(real);
    return !is_index || error_set(error, ERROR_INVALID, "%s is SQLite's index of an open recording", name);
}
