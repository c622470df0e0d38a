#include "server/app/uploads.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/path.h"
#include "files/confine.h"

enum {
    // Each file and folder counts as this much at least, so that empty ones cannot fill the disk.
    LEAST_CHARGE = 4096,
    MOST_FOLDER_DEPTH = 32
};

struct Uploads {
    Root root;
    bool is_temporary;
    int64_t quota_bytes;
    pthread_mutex_t lock;
    int64_t used_bytes;
};

// Gives what the contents of a folder count for, and removes them and it if told to.
static int64_t walk(const char *folder, bool removes) {
    char *folders[] = {(char *)folder, NULL};
    FTS *tree = fts_open(folders, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL);
    int64_t total = 0;
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info == FTS_D) {
            continue;
        }
        if (entry->fts_level > 0) {
            total += MAX(entry->fts_info == FTS_F ? entry->fts_statp->st_size : 0, LEAST_CHARGE);
        }
        if (removes) {
            (void)remove(entry->fts_path);
        }
    }
    if (tree) {
        fts_close(tree);
    }
    return total;
}

static bool add_temporary_root(Roots *roots, Error *error) {
    char *folder = file_make_temporary_folder("orrery-uploads", error);
    bool is_added = folder && roots_add(roots, UPLOADS_ROOT, folder, error);
    free(folder);
    return is_added;
}

Uploads *uploads_create(Roots *roots, int64_t quota_bytes, Error *error) {
    bool is_temporary = !roots_find(roots, UPLOADS_ROOT);
    if (is_temporary && !add_temporary_root(roots, error)) {
        return NULL;
    }
    const Root *root = roots_find(roots, UPLOADS_ROOT);
    Uploads *uploads = NEW(Uploads);
    *uploads = (Uploads){*root, is_temporary, quota_bytes, .used_bytes = walk(root->folder, false)};
    pthread_mutex_init(&uploads->lock, NULL);
    return uploads;
}

void uploads_destroy(Uploads *uploads) {
    if (!uploads) {
        return;
    }
    if (uploads->is_temporary) {
        walk(uploads->root.folder, true);
    }
    pthread_mutex_destroy(&uploads->lock);
    free(uploads);
}

static bool check_name(const char *path, Error *error) {
    int depth = 0;
    for (const char *at = path; *at; at++) {
        depth += *at == '/';
        if ((unsigned char)*at < ' ') {
            return error_set(error, ERROR_INVALID, "an upload's name cannot hold control characters");
        }
    }
    if (!*path_file_name(path) || depth > MOST_FOLDER_DEPTH) {
        return error_set(error, ERROR_INVALID, "an upload needs a file name, at most %d folders deep",
                         MOST_FOLDER_DEPTH);
    }
    return true;
}

// The bytes that storing would add. Sets `replaced`.
static int64_t measure_growth(const Uploads *uploads, const char *resolved, size_t size, bool *replaced) {
    char *path = path_join(uploads->root.folder, resolved);
    struct stat status;
    int64_t growth = MAX((int64_t)size, LEAST_CHARGE);
    *replaced = lstat(path, &status) == 0;
    if (*replaced) {
        growth -= MAX(status.st_size, LEAST_CHARGE);
    }
    for (char *slash; (slash = strrchr(path, '/')) && slash > path;) {
        *slash = 0;
        if (lstat(path, &status) == 0) {
            break;
        }
        growth += LEAST_CHARGE;
    }
    free(path);
    return growth;
}

// Sets errno on failure.
static bool write_in(int folder, const char *name, const void *bytes, size_t size) {
    char *partial = text_format(".upload-%d", (int)getpid());
    unlinkat(folder, partial, 0);
    int descriptor = openat(folder, partial, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    bool ok = file_write_and_close(descriptor, bytes, size) && renameat(folder, partial, folder, name) == 0;
    int failure = errno;
    unlinkat(folder, partial, 0);
    free(partial);
    errno = failure;
    return ok;
}

static bool store_resolved(Uploads *uploads, const char *resolved, const void *bytes, size_t size,
                           bool *replaced, Error *error) {
    int64_t growth = measure_growth(uploads, resolved, size, replaced);
    if (uploads->used_bytes + growth > uploads->quota_bytes) {
        // Someone may have cleared the folder meanwhile.
        uploads->used_bytes = walk(uploads->root.folder, false);
    }
    if (growth > 0 && uploads->used_bytes + growth > uploads->quota_bytes) {
        return error_set(error, ERROR_LIMIT,
                         "%zu bytes do not fit the quota for uploads: %" PRId64 " of %" PRId64 " are used",
                         size, uploads->used_bytes, uploads->quota_bytes);
    }
    int folder = confine_open_parent(&uploads->root, resolved, true);
    bool ok = folder >= 0 && write_in(folder, path_file_name(resolved), bytes, size);
    if (!ok && (errno == EISDIR || errno == ENOTDIR)) {
        error_set(error, ERROR_CONFLICT, "cannot store %s: a file and a folder would share a name", resolved);
    } else if (!ok) {
        error_from_errno(error, "cannot store %s", resolved);
    }
    if (folder >= 0) {
        close(folder);
    }
    // A failure may have left folders behind, so it counts too, until the next recount.
    uploads->used_bytes += ok ? growth : MAX(growth, 0);
    return ok;
}

bool uploads_store(Uploads *uploads, const char *path, const void *bytes, size_t size, bool *replaced,
                   Error *error) {
    if (!uploads) {
        return error_set(error, ERROR_FORBIDDEN, "this server takes no uploads");
    }
    bool unwanted;
    replaced = replaced ? replaced : &unwanted;
    char *resolved = confine_resolve(&uploads->root, path, error);
    if (!resolved && error && error->kind == ERROR_NOT_FOUND) {
        return error_set(error, ERROR_INVALID, "no part of an upload's name can start with a dot");
    }
    bool ok = resolved && check_name(path, error) && check_name(resolved, error);
    if (ok) {
        pthread_mutex_lock(&uploads->lock);
        ok = store_resolved(uploads, resolved, bytes, size, replaced, error);
        pthread_mutex_unlock(&uploads->lock);
    }
    free(resolved);
    return ok;
}
