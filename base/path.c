#include "base/path.h"

#include <string.h>
#include <strings.h>

#include "base/text.h"

char *path_folder(const char *path) {
    const char *slash = strrchr(path, '/');
    if (!slash) {
        return text_copy(".");
    }
    return text_format("%.*s", slash == path ? 1 : (int)(slash - path), path);
}

char *path_join(const char *folder, const char *path) {
    if (path[0] == '/' || folder[0] == '\0' || text_equal(folder, ".")) {
        return text_copy(path);
    }
    return text_format("%s%s%s", folder, text_ends_with(folder, "/") ? "" : "/", path);
}

const char *path_file_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool path_has_extension(const char *path, const char *extension) {
    size_t length = strlen(path);
    size_t extension_length = strlen(extension);
    return length >= extension_length && strcasecmp(path + length - extension_length, extension) == 0;
}
