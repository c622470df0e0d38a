#include "files/confine.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool climbs_out(const char *path) {
    int depth = 0;
    for (const char *step = path; *step && depth >= 0; step += strspn(step, "/")) {
        size_t length = strcspn(step, "/");
        if (length == 2 && text_starts_with(step, "..")) {
            depth--;
        } else if (length > 1 || *step != '.') {
            depth++;
        }
        step += length;
    }
    return depth < 0 || path[0] == '/';
}

// Resolves the longest start of `path` that exists, and leaves the rest as it is.
static char *resolve_existing(const char *path) {
    char *start = text_copy(path);
    char *real = realpath(start, NULL);
    for (char *slash; !real && (slash = strrchr(start, '/'));) {
        *slash = 0;
        real = realpath(start, NULL);
    }
    char *whole = text_format("%s%s", real ? real : "", path + strlen(start));
    free(real);
    free(start);
    return whole;
}

// NULL if `real` is not in the root.
static const char *part_below(const Root *root, const char *real) {
    size_t length = text_equal(root->folder, "/") ? 0 : strlen(root->folder);
    if (strncmp(real, root->folder, length) != 0 || (real[length] && real[length] != '/')) {
        return NULL;
    }
    return real + length + strspn(real + length, "/");
}

static bool is_hidden(const char *path) {
    for (const char *step = path; *step; step += strspn(step, "/")) {
        size_t length = strcspn(step, "/");
        if (step[0] == '.' && length > 1 && !(length == 2 && step[1] == '.')) {
            return true;
        }
        step += length;
    }
    return false;
}

char *confine_resolve(const Root *root, const char *path, Error *error) {
    if (strlen(path) >= PATH_MAX) {
        error_set(error, ERROR_INVALID, "a path is longer than %d bytes", PATH_MAX - 1);
        return NULL;
    }
    char *joined = text_format("%s/%s", root->folder, path);
    char *real = climbs_out(path) ? NULL : resolve_existing(joined);
    const char *below = real ? part_below(root, real) : NULL;
    char *resolved = NULL;
    if (!below) {
        error_set(error, ERROR_FORBIDDEN, "%s:%s leads outside the root \"%s\"", root->name, path,
                  root->name);
    } else if (is_hidden(path) || below[0] == '.' || strstr(below, "/.")) {
        // This also refuses a ".." that is left because it follows a folder that does not exist.
        error_set(error, ERROR_NOT_FOUND, "%s:%s is not there, or is hidden by a name that starts with a dot",
                  root->name, path);
    } else {
        resolved = text_copy(below);
    }
    free(real);
    free(joined);
    return resolved;
}

int confine_open_parent(const Root *root, const char *resolved, bool creates) {
    const int flags = O_PATH | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
    int folder = open(root->folder, flags);
    char *steps = text_copy(resolved);
    char *step = steps;
    for (char *slash; folder >= 0 && (slash = strchr(step, '/')); step = slash + 1 + strspn(slash + 1, "/")) {
        *slash = 0;
        bool is_there = !creates || mkdirat(folder, step, 0777) == 0 || errno == EEXIST;
        int inner = is_there ? openat(folder, step, flags) : -1;
        int failure = errno;
        close(folder);
        errno = failure;
        folder = inner;
    }
    free(steps);
    return folder;
}
